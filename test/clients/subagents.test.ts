import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { agent, sharing, toml } from '../support/subagents.ts';
import { clientSandbox, MAIN_CLIENTS, trust } from './clients.ts';
import { record } from './recorder.ts';

const SERVER = fileURLToPath(new URL('./stand-in-server.mjs', import.meta.url));

const READS = { claude: ['Glob', 'Grep', 'Read'], copilot: ['glob', 'grep', 'view'] };

/** Each subagent's fields, and all the functions that it may get. A tool that is not named must not offer it. */
const RESTRICTED = {
  'planner.agent': ["tools: ['read', 'search']", READS],
  'team/reader': ['tools: Read, Grep, Glob\nmodel: sonnet', READS],
  editor: ['tools: Edit, mcp__db__query', { claude: ['Edit', 'mcp__db__query'], copilot: ['db-query', 'edit'] }],
  wild: ["tools: ['db/*']", { claude: ['mcp__db__drop', 'mcp__db__query'], copilot: ['db-drop', 'db-query'] }],
  careful: [
    'tools: Read, mcp__db\ndisallowedTools: mcp__db__drop',
    { claude: ['Read', 'mcp__db__query'], copilot: ['view'] },
  ],
  asking: ['tools: Read\npermissionMode: dontAsk', { claude: ['Read'] }],
};
const OTHERS = {
  plain: 'model: GPT-5 (copilot)',
  checker: 'disallowedTools: Write, Edit, Bash, mcp__db__drop',
  planning: 'permissionMode: plan',
  unserved: 'mcp-servers: { s: { type: http, url: "http://127.0.0.1:9" } }',
  colon: 'color: Use: always\nskills: a, b',
};

const nameOf = (id) => id.replace(/^.*\/|\.agent$/g, '');

function withServer() {
  const home = clientSandbox();
  const project = home.repository();
  trust(project);
  const args = JSON.stringify([SERVER, home.path('started'), 'query', 'drop']);
  home.config(`[mcp.db]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${args}\n`);
  home.ok('sync');
  return { home, project };
}

function withAll(place) {
  const fields = [...Object.entries(RESTRICTED).map(([stem, [text]]) => [stem, text]), ...Object.entries(OTHERS)];
  sharing(place, Object.fromEntries(fields.map(([stem, text]) => [stem, agent(nameOf(stem), text)])));
  place.ok('sync');
  return place;
}

/** Each subagent whose cell is `on` is offered once, and no other. */
async function expectAgreement(scope, started = scope, tools = MAIN_CLIENTS) {
  const rows = scope.json('status').dotfiles.filter(({ id }) => id.startsWith('subagents/'));
  const names = rows.map(({ id }) => nameOf(id));
  for (const tool of tools) {
    const on = rows.filter((row) => row.tools[tool].state === 'on').map(({ id }) => nameOf(id));
    const offered = (await record(started, tool)).subagents.filter((name) => names.includes(name));
    expect([tool, offered.sort()]).toEqual([tool, on.sort()]);
    expect(on.length).toBeGreaterThan(0);
  }
}

const toolsOf = async (place, tool, subagent) => (await record(place, tool, { subagent })).tools.sort();

test('status agrees with each tool from the root, from a subfolder and in a fresh clone', async () => {
  const home = clientSandbox();
  const project = withAll(home.repository());
  trust(project);
  project.ok('disable', 'subagents/editor', '--tool', 'copilot');
  project.ok('enable', 'subagents/wild', '--tool', 'codex');
  project.commit();
  await expectAgreement(project);
  await expectAgreement(project, project.at('src/deep'));

  const clone = clientSandbox().at('../clone');
  clone.git('clone', '-q', project.dir, '.');
  trust(clone);
  await expectAgreement(clone);
  clone.ok('disable', 'subagents/plain', '--local', '--tool', 'claude');
  await expectAgreement(clone, clone.at('src'), ['claude']);
});

test('status agrees with each tool in the user scope', async () => {
  const home = withAll(clientSandbox());
  await expectAgreement(home, home.at('elsewhere'));
});

test.each(['claude', 'copilot'])('in %s, each subagent has its tools, gains none, and has a model', async (tool) => {
  const project = withAll(withServer().project);
  for (const [stem, [, { [tool]: wanted }]] of Object.entries(RESTRICTED))
    if (wanted) expect([stem, await toolsOf(project, tool, nameOf(stem))]).toEqual([stem, wanted]);
  for (const name of tool === 'claude' ? ['checker'] : ['checker', 'planning']) {
    const tools = await toolsOf(project, tool, name);
    expect(tools).toContain(READS[tool][2]);
    expect(tools.filter((one) => /^(?:write|create|edit|.*bash|.*drop)$/i.test(one))).toEqual([]);
  }
  const { body } = await record(project, tool, { subagent: tool === 'claude' ? 'plain' : 'reader' });
  expect(body.model).toBe((await record(project, tool)).body.model);
});

test('Codex lets a subagent write although its file asks for a read-only sandbox, so restricted ones stay off', async () => {
  const project = sharing(clientSandbox().repository(), { reader: agent('reader', 'tools: Read') });
  trust(project);
  project.write('~/.codex/config.toml', `sandbox_mode = "workspace-write"\n${project.read('~/.codex/config.toml')}`);
  project.ok('enable', 'subagents/reader', '--tool', 'codex');
  expect(project.read('.codex/agents/reader.toml')).toContain('sandbox_mode = "read-only"');
  await record(project, 'codex', { subagent: 'reader', steps: [{ shell: 'touch written' }] });
  expect(project.kind('written')).toBe('file');
});

test('after adoption each tool has every subagent that it had, once, and with the same tools', async () => {
  const { project } = withServer();
  project.write('.claude/agents/all.md', agent('all', 'tools: Read, Edit, mcp__db__query\nmodel: opus'));
  project.write('.github/agents/all.agent.md', agent('all', 'tools: [read, edit, db/*]'));
  project.write('.codex/agents/all.toml', toml('all', 'model = "other"\n[features]\nshell_tool = false'));
  project.write('.claude/agents/team/borrowed.md', agent('borrowed', 'tools: Read, Grep'));
  project.write('.codex/agents/reader.toml', toml('reader', 'sandbox_mode = "read-only"'));
  const had = { claude: ['all', 'borrowed'], codex: ['all', 'reader'], copilot: ['all', 'borrowed'] };
  const observe = async () => {
    const seen = [];
    for (const [tool, names] of Object.entries(had))
      for (const subagent of names) {
        const { tools, body } = await record(project, tool, { subagent });
        seen.push([tool, subagent, body.model, tools.sort()]);
      }
    return seen;
  };
  const before = await observe();
  project.ok('adopt', '--subagents');
  expect(project.list('.agents/agents')).toEqual(['all.md', 'reader.md', 'team']);
  expect(await observe()).toEqual(before);
  await expectAgreement(project, project.at('src'));
  for (const tool of ['claude', 'copilot']) expect(await toolsOf(project, tool, 'reader')).toEqual(READS[tool]);
});

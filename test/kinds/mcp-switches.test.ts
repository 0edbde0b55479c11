import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const DOCS = '[mcp.docs]\ncommand = "docs"\n';

const cells = (report, id = 'mcp/docs') =>
  Object.values(report.dotfiles.find((row) => row.id === id).tools).map(({ state, loads }) =>
    state === 'off' && loads ? 'still loads' : state,
  );
const refusing = ({ problems }) =>
  problems.filter(({ code }) => code === 'cannot-switch').flatMap(({ tools }) => tools);

function userWith(config) {
  const home = sandbox();
  home.config(config);
  home.ok('sync');
  return home;
}

describe('a declared server that a person had written into the tools by hand', () => {
  function handWritten(config) {
    const home = sandbox();
    const servers = JSON.stringify({ mcpServers: { docs: { command: 'docs', args: [], tools: ['*'] } } });
    for (const path of ['.claude.json', '.copilot/mcp-config.json']) home.write(path, servers);
    home.write('.codex/config.toml', '[mcp_servers.docs]\ncommand = "docs"\n');
    home.config(config);
    home.ok('sync');
    return home;
  }

  test('is not called off while it still starts, and `resolve` takes it out', () => {
    const home = handWritten(DOCS);
    const report = home.json('disable', 'mcp/docs');
    expect([cells(report), refusing(report)]).toEqual([
      ['still loads', 'still loads', 'off'],
      ['claude', 'codex'],
    ]);
    expect(home.read('.copilot/settings.json')).toContain('"docs"');
    home.ok('resolve', 'mcp/docs', '--keep', 'store');
    expect(cells(home.json('status'))).toEqual(['off', 'off', 'off']);
    expect(home.read('.claude.json') + home.read('.codex/config.toml')).not.toContain('docs');
    expect(cells(home.json('enable', 'mcp/docs'))).toEqual(['on', 'on', 'on']);
    expect(cells(home.json('disable', 'mcp/docs'))).toEqual(['off', 'off', 'off']);
  });

  test('keeps its entry where that has limits, or where the tool can hide it', () => {
    const home = handWritten(DOCS);
    home.write('.codex/config.toml', `${home.read('.codex/config.toml')}enabled_tools = ["read"]\n`);
    const files = () => ['.codex/config.toml', '.copilot/mcp-config.json'].map((path) => home.read(path));
    const before = files();
    expect(home.run('disable', 'mcp/docs').stderr).toContain('enabled_tools');
    home.ok('resolve', 'mcp/docs', '--keep', 'store');
    expect([cells(home.json('status')), files()]).toEqual([['off', 'still loads', 'off'], before]);
  });

  test.for(['', 'tools = ["codex"]'])(
    "keeps a project's committed switches whatever one person chooses: %s",
    (more) => {
      const project = sandbox().repository();
      project.write('.mcp.json', JSON.stringify({ mcpServers: { docs: { command: 'docs' } } }));
      project.config(DOCS + more);
      project.ok('disable', 'mcp/docs', '--project');
      project.commit();
      expect(project.read('.claude/settings.json')).toContain('docs');
      expect(project.run('enable', 'mcp/docs', '--local').stderr).toContain('stays off in Claude Code');
      expect(project.git('status', '--short')).toBe('');
    },
  );

  test('may hold a value in place of a variable that its tool could not take', () => {
    const home = sandbox();
    home.write('.codex/config.toml', '[mcp_servers.docs]\ncommand = "docs"\nenv = { KEY = "mine" }\n');
    home.config(`${DOCS}env = { KEY = "\${OTHER}" }\n`);
    home.ok('sync');
    expect(refusing(home.json('disable', 'mcp/docs'))).toEqual(['codex']);
    home.run('resolve', 'mcp/docs', '--keep', 'store');
    expect(home.read('.codex/config.toml')).toContain('mine');
  });

  test('stays on in the tools that its `tools` leave out', () => {
    const home = handWritten(`${DOCS}tools = ["claude"]\n`);
    expect(home.json('status')).toMatchObject({ pending: [], problems: [] });
    expect([cells(home.json('status')), home.kind('.copilot/settings.json')]).toEqual([['on', 'on', 'on'], 'absent']);
  });
});

describe('a server that was switched off inside its tool', () => {
  test('for one repository is off anywhere in it, and on elsewhere, until it is enabled there', () => {
    const home = sandbox();
    const project = home.repository();
    home.write('.claude.json', JSON.stringify({ projects: { [project.dir]: { disabledMcpServers: ['a', 'docs'] } } }));
    home.config(DOCS);
    home.ok('sync');
    expect(cells(home.json('status'))).toEqual(['on', 'on', 'on']);
    expect(cells(project.at('sub').json('status'))).toEqual(['off', 'on', 'on']);
    expect(project.json('why', 'mcp/docs').tools.claude.reason).toContain('for this project');
    project.ok('enable', 'mcp/docs');
    expect(JSON.parse(home.read('.claude.json')).projects[project.dir].disabledMcpServers).toEqual(['a']);
  });

  test('is switched on by enable in the named tools alone, and by no sync', () => {
    const home = userWith(DOCS);
    const before = home.read('.codex/config.toml');
    home.write('.codex/config.toml', `${before}enabled = false\n`);
    home.write('.copilot/settings.json', '{"disabledMcpServers":["docs"]}');
    home.ok('sync');
    expect(cells(home.json('enable', 'mcp/docs', '--tool', 'codex'))).toEqual(['on', 'on', 'off']);
    expect(home.read('.codex/config.toml')).toBe(before);
    expect(cells(home.json('enable', 'mcp/docs'))).toEqual(['on', 'on', 'on']);
  });

  test("in the user's files is off in a project that has it", () => {
    const project = sandbox().repository();
    project.config(DOCS);
    project.ok('sync');
    project.write('~/.claude.json', JSON.stringify({ projects: { [project.dir]: { disabledMcpServers: ['docs'] } } }));
    project.write('~/.codex/config.toml', '[mcp_servers.docs]\ncommand = "x"\nenabled = false\n');
    project.write('~/.copilot/settings.json', '{"disabledMcpServers":["docs"]}');
    expect(cells(project.json('status'))).toEqual(['off', 'off', 'off']);
    expect(cells(project.json('enable', 'mcp/docs'))).toEqual(['on', 'waiting', 'waiting']);
  });
});

describe("a user's item in a project", () => {
  test.each(['--local', '--project'])('disable %s hides it there alone, and enable takes that back', (flag) => {
    const home = userWith(DOCS);
    const before = home.read('.claude.json');
    const project = home.repository();
    project.config('');
    project.ok('sync');
    project.commit();
    const report = project.json('disable', 'mcp/docs', flag);
    expect([cells(report), refusing(report)]).toEqual([['off', 'still loads', 'off'], ['codex']]);
    expect(project.git('status', '--porcelain').trim()).toBe(flag === '--local' ? '' : 'M .agents/skills-sync.toml');
    expect(project.json('sync').changes).toEqual([]);
    expect(project.json('why', 'mcp/docs').tools.copilot.state).toBe('off');
    expect([home.json('sync').changes, cells(home.json('status'))]).toEqual([[], ['on', 'on', 'on']]);
    project.at('.', { HOME: sandbox().dir }).ok('sync', '--check');
    project.ok('enable', 'mcp/docs', flag);
    expect([home.read('.claude.json'), project.kind('.github/copilot/settings.local.json')]).toEqual([
      before,
      'absent',
    ]);
  });

  test('many of them come back at once, as they were never lost from the project', () => {
    const home = userWith(['a', 'b', 'c', 'd', 'e'].map((name) => `[mcp.${name}]\ncommand = "x"\n`).join(''));
    const project = home.repository();
    project.ok('disable', 'mcp/*', '--local', '--tool', 'copilot');
    expect(JSON.parse(project.read('.github/copilot/settings.local.json')).disabledMcpServers).toHaveLength(5);
    project.remove('.agents/skills-sync.local.toml');
    project.ok('sync', '--project');
    expect(project.kind('.github/copilot/settings.local.json')).toBe('absent');
  });

  test("stays hidden while the user's config is broken", () => {
    const home = userWith(DOCS);
    const project = home.repository();
    project.ok('disable', 'mcp/docs', '--local', '--tool', 'copilot');
    home.config('[mcp');
    expect(project.json('sync', '--project')).toMatchObject({ changes: [], problems: [{ code: 'config-syntax' }] });
  });

  test('of another kind is found too, and a tool with no way to hide it says so', () => {
    const home = sandbox();
    home.write('.agents/agents/helper.md', '---\nname: aide\ndescription: Helps.\n---\nHelp.\n');
    home.config('subagents = true\n');
    home.ok('sync');
    const project = home.repository();
    const report = project.json('disable', 'subagents/helper', '--local');
    expect(cells(report, 'subagents/helper')).toEqual(['off', 'still loads', 'still loads']);
    expect(refusing(report)).toEqual(['codex', 'copilot']);
    expect(JSON.parse(project.read('.claude/settings.local.json')).permissions.deny).toEqual(['Agent(aide)']);
  });
});

test('a server that only waits for trust is not shown as off while a personal switch cannot hold it back', () => {
  const project = sandbox().repository();
  project.config(DOCS);
  project.ok('sync');
  const report = project.json('disable', 'mcp/docs', '--local');
  expect([cells(report), refusing(report)]).toEqual([['off', 'waiting', 'off'], ['codex']]);
});

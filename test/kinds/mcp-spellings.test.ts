import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../src/formats/read.ts';
import { isPlain, unclearPart } from '../../src/kinds/mcp/plain-values.ts';
import { sandbox } from '../support/sandbox.ts';

const CLAUDE = '.claude.json';
const CODEX = '.codex/config.toml';
const COPILOT = '.copilot/mcp-config.json';
const OURS = '.config/skills-sync/config.toml';
const URL = 'https://example.invalid/mcp';
const SSE = 'http://127.0.0.1:64342/sse';

const document = (place, path) => parseDocument(place.read(path), path.endsWith('toml') ? 'toml' : 'jsonc', path);
const states = (place, id) =>
  Object.values(place.json('status').dotfiles.find((row) => row.id === id).tools).map(({ state }) => state);

describe('type, cwd and timeout', () => {
  test.each([`type = "sse"\nurl = "${URL}"`, `url = "${SSE}"`])('%j is SSE, which Codex cannot reach', (table) => {
    const home = sandbox();
    home.config(`[mcp.ide]\n${table}\n`);
    home.ok('sync');
    expect([CLAUDE, COPILOT].map((path) => document(home, path).mcpServers.ide.type)).toEqual(['sse', 'sse']);
    expect([states(home, 'mcp/ide'), home.kind(CODEX)]).toEqual([['on', 'rejected', 'on'], 'absent']);
  });

  test('an adopted server keeps its transport, whatever its address says', () => {
    const home = sandbox();
    home.write(CLAUDE, JSON.stringify({ mcpServers: { a: { type: 'sse', url: SSE }, b: { type: 'http', url: SSE } } }));
    home.ok('adopt', '--mcp');
    expect(document(home, OURS).mcp).toEqual({
      a: { type: 'sse', url: SSE, tools: ['claude', 'copilot'] },
      b: { type: 'http', url: SSE },
    });
  });

  test('a timeout is written in the unit of each tool, and Claude Code gets a server with a folder only by name', () => {
    const home = sandbox();
    home.config('[mcp.a]\ncommand = "a"\ncwd = "~/srv"\ntimeout = 90\n');
    home.ok('sync');
    const cwd = home.path('srv');
    expect(document(home, CODEX).mcp_servers.a).toEqual({ command: 'a', cwd, tool_timeout_sec: 90 });
    expect(document(home, COPILOT).mcpServers.a).toEqual({ type: 'local', command: 'a', cwd, timeout: 90_000 });
    expect(states(home, 'mcp/a')).toEqual(['off', 'on', 'on']);
    home.ok('enable', 'mcp/a', '--tool', 'claude');
    expect(document(home, CLAUDE).mcpServers.a.timeout).toBe(90_000);
    home.config('[mcp.a]\ncommand = "a"\n');
    home.ok('sync');
    expect(document(home, CODEX).mcp_servers.a).toEqual({ command: 'a' });
  });

  test.each([
    ['command = "x"\ntype = "sse"', '"type" does not fit'],
    ['url = "x"\ntype = "stdio"', '"type" does not fit'],
    ['url = "x"\ncwd = "."', '"cwd" does not fit'],
    ['url = "x"\ntimeout = 600000', 'seconds'],
  ])('%j is a bad config', (table, message) => {
    const home = sandbox();
    home.config(`[mcp.a]\n${table}\n`);
    expect(home.run('sync')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe('adopting other spellings', () => {
  test('a redundant type in Codex keeps no server from being shared, and goes with it', () => {
    const home = sandbox();
    const text = '[mcp_servers.docs]\ntype = "stdio"\ncommand = "npx"\nargs = ["-y", "repomix", "--mcp"]\n';
    home.write(CODEX, text);
    expect(home.json('adopt', '--mcp').problems).toEqual([]);
    expect([states(home, 'mcp/docs'), home.read(CODEX)]).toEqual([['on', 'on', 'on'], text]);
    home.ok('remove', 'mcp/docs', '--yes');
    expect(home.read(CODEX)).not.toContain('docs');
  });

  const local = { command: 'x', args: ['-y'] };
  const env = { ...local, env: { TOKEN: '${TOKEN}' } };
  const SPELLINGS = {
    streamable: [{ type: 'streamable-http', url: URL }, { url: URL }],
    camel: [{ type: 'streamableHttp', url: URL, disabled: false, autoApprove: [] }, { url: URL }],
    untyped: [{ url: URL }, { url: URL }],
    httpUrl: [{ httpUrl: URL }, { url: URL }],
    serverUrl: [{ serverUrl: URL }, { url: URL }],
    transport: [{ transport: 'http', url: URL }, { url: URL }],
    nested: [{ transport: { type: 'http', url: URL } }, { url: URL }],
    array: [{ type: 'local', command: ['x', '-y'], environment: { TOKEN: '{env:TOKEN}' } }, env],
    editor: [{ ...local, env: { TOKEN: '${env:TOKEN}' } }, env],
    bare: [{ ...local, env: { TOKEN: '$TOKEN' } }, env],
    percent: [{ ...local, env: { TOKEN: '%TOKEN%' } }, env],
    input: [{ ...local, env: { TOKEN: '${input:my-token}' } }, env],
    header: [
      { type: 'http', url: URL, headers: { Authorization: 'Bearer ${input:my-token}' } },
      { url: URL, headers: { Authorization: 'Bearer ${MY_TOKEN}' } },
    ],
    folder: [
      { command: 'x', args: ['${workspaceFolder}/a.js'] },
      { command: 'x', args: ['./a.js'] },
    ],
    number: [
      { command: 'x', env: { PORT: 80 } },
      { command: 'x', env: { PORT: '80' } },
    ],
  };
  const side = (index) => Object.fromEntries(Object.entries(SPELLINGS).map(([name, pair]) => [name, pair[index]]));

  test.each([CLAUDE, COPILOT])('each is declared in our words from %s, works there, and can be undone', (path) => {
    const home = sandbox({ TOKEN: 'a', MY_TOKEN: 'b' });
    const text = JSON.stringify({ mcpServers: side(0) }, null, 2);
    home.write(path, text);
    const { problems } = home.json('adopt', '--mcp');
    expect(document(home, OURS).mcp).toEqual(side(1));
    expect(new Set(problems.map(({ code }) => code))).toEqual(new Set(['config-refused']));
    const { streamable, serverUrl, array } = document(home, path).mcpServers;
    expect([streamable, serverUrl]).toEqual([SPELLINGS.streamable[0], { type: 'http', url: URL }]);
    expect(array).toEqual({ type: path === CLAUDE ? 'stdio' : 'local', ...env });
    const cells = home.json('status').dotfiles.flatMap(({ tools }) => Object.values(tools));
    expect(new Set(cells.map(({ state }) => state))).toEqual(new Set(['on']));
    home.ok('undo');
    expect(home.read(path)).toBe(text);
    home.ok('adopt', '--mcp');
    home.config('');
    home.ok('sync', '--prune');
    expect(document(home, path).mcpServers).toEqual({});
  });

  test('a server that its own tool could not be given back stays as it is', () => {
    const home = sandbox();
    const text = '[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "${HOME}/a.sh"]\n';
    home.write(CODEX, text);
    expect(home.json('adopt', '--mcp').problems).toMatchObject([{ code: 'not-adopted' }]);
    expect(home.read(CODEX)).toBe(text);
  });
});

describe('plain arguments', () => {
  const unclear = (line) => {
    const [command, ...args] = line.split(' ');
    return unclearPart('sentry', command.includes('://') ? { url: command } : { command, args }, isPlain);
  };

  test.each([
    'npx -y repomix --mcp',
    'php artisan boost:mcp',
    'docker mcp gateway run',
    'npx shadcn@latest mcp',
    'cmd /c npx -y task-master-ai',
    'uvx --from serena serena start-mcp-server --context ide-assistant',
    '/usr/bin/python3 -m my_tools.server --port 8080 --transport=stdio',
    'docker run -i --rm hashicorp/terraform:1.2',
    'npx @playwright/mcp --browser chrome --caps=vision,pdf',
    'http://localhost:5173/mcp/sentry/mcp-server?experimental=1',
  ])('%s holds no password', (line) => {
    expect(unclear(line)).toBeUndefined();
  });

  test.each([
    'npx -y db tulip',
    'npx -y db -p tulip',
    'npx -y db --pin 4711',
    'npx -y db --db=tulip',
    'php artisan tulip',
    'python -u tulip',
    'docker run -e tulip image',
    'docker login -p tulip',
    'mysql tulip',
    'x ann:tulip',
    'x -u mcp:tulip',
    'x --port tulip',
    'https://example.invalid/tulip/mcp',
    'https://example.invalid/mcp?k=tulip',
    'https://example.invalid/mcp?k=4711',
  ])('%s could hold one', (line) => {
    expect(unclear(line)).toBeDefined();
  });
});

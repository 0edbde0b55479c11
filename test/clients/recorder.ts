import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { functionsIn, replyWriter } from './stand-in-model.ts';

const TASK = 'The delegated task.';
const CALL_ID = 'call_stand_in_';

const namesIn = (text, pattern) => [...(text ?? '').matchAll(pattern)].map(([, name]) => name);
const after = (text, heading) => text.split(heading)[1];
const described = (functions, name) => stringsIn(functions.find((one) => one.name === name)).join('\n');

/** How each tool is pointed at the stand-in, with none of its files touched, and what it calls each step. */
const TOOLS = {
  claude: {
    args: ({ prompt, acts }) => ['-p', prompt, ...(acts ? ['--allowedTools', 'Bash,Read,Skill,Agent'] : [])],
    env: (origin) => ({
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: 'stand-in',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // Otherwise some functions are only named in the text.
      ENABLE_TOOL_SEARCH: 'false',
    }),
    read: (file_path) => ['Read', { file_path }],
    shell: (command) => ['Bash', { command }],
    skill: (skill) => ['Skill', { skill }],
    delegate: (subagent_type) => ['Agent', { subagent_type, description: 'x', prompt: TASK, run_in_background: false }],
    subagents: ({ text }) => namesIn(after(text, 'Available agent types for')?.split('\n\n')[0], /^- (\S+): /gm),
    isMcp: (name) => name.startsWith('mcp__'),
  },
  codex: {
    args: ({ prompt, origin }) => [
      'exec',
      // Codex puts a passing `.git` into each writable folder. One in /tmp would be the project of every other test.
      '--config=sandbox_workspace_write.exclude_slash_tmp=true',
      '--skip-git-repo-check',
      '--config=model_provider="stand-in"',
      `--config=model_providers.stand-in={name="s",base_url="${origin}/v1"}`,
      '--config=mcp_optional_startup_grace_ms=20000',
      // With a model that it does not know, Codex offers each function by itself and not inside a script runner.
      '--model=stand-in',
      prompt,
    ],
    env: () => ({}),
    read: (path) => ['exec_command', { cmd: `cat '${path}'`, login: false }],
    shell: (cmd) => ['exec_command', { cmd, login: false }],
    delegate: (agent_type) => ['spawn_agent', { agent_type, message: TASK }],
    subagents: ({ functions }) => namesIn(after(described(functions, 'spawn_agent'), 'roles:'), /^(\S+): \{$/gm),
    isMcp: (name) => name.startsWith('mcp__'),
  },
  copilot: {
    args: ({ prompt, acts, onTerminal }) => [onTerminal ? '-i' : '-p', prompt, ...(acts ? ['--allow-all-tools'] : [])],
    env: (origin) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${origin}/v1`,
      COPILOT_MODEL: 'gpt-4.1',
    }),
    read: (path) => ['view', { path }],
    shell: (command) => ['bash', { command, description: 'x' }],
    skill: (skill) => ['skill', { skill }],
    delegate: (agent_type) => ['task', { agent_type, name: 'x', description: 'x', prompt: TASK, mode: 'sync' }],
    subagents: ({ functions }) =>
      functions.find(({ name }) => name === 'task')?.parameters.properties.agent_type.enum ?? [],
    isMcp: (name) => name.includes('-'),
  },
  gemini: {
    args: ({ prompt, acts }) => ['-p', prompt, '-m', 'gemini-2.5-pro', ...(acts ? ['--yolo'] : [])],
    env: (origin) => ({
      // The only way of signing in that takes another address from the environment alone.
      GOOGLE_GENAI_USE_VERTEXAI: 'true',
      GOOGLE_API_KEY: 'stand-in',
      GOOGLE_VERTEX_BASE_URL: origin,
      GEMINI_CLI_NO_RELAUNCH: 'true',
      // It does not start without a terminal in a folder that it does not trust.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    }),
    read: (file_path) => ['read_file', { file_path }],
    shell: (command) => ['run_shell_command', { command }],
    skill: (name) => ['activate_skill', { name }],
    delegate: (agent_name) => ['invoke_agent', { agent_name, prompt: TASK }],
    subagents: ({ text }) => namesIn(after(text, 'sub-agents are available'), /^- (\S+) -> /gm),
    isMcp: (name) => name.startsWith('mcp_'),
  },
  opencode: {
    args: ({ prompt }) => ['run', '--title', 'x', prompt],
    env: (origin) => ({
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'stand-in/model',
        snapshot: false,
        provider: {
          'stand-in': { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${origin}/v1` }, models: { model: {} } },
        },
      }),
    }),
    read: (filePath) => ['read', { filePath }],
    shell: (command) => ['bash', { command }],
    skill: (name) => ['skill', { name }],
    delegate: (subagent_type) => ['task', { subagent_type, description: 'x', prompt: TASK }],
    subagents: ({ functions }) => namesIn(after(described(functions, 'task'), 'Available agent types'), /^- (\S+): /gm),
    isMcp: (name) => name.includes('_') && !/^(apply_patch|(list|read)_mcp_)/.test(name),
  },
};

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

/** One request to the model. */
function turnOf(tool, body) {
  const text = stringsIn(body).join('\n');
  const functions = functionsIn(body);
  const tools = functions.map(({ name, namespace }) =>
    namespace?.startsWith('mcp__') ? `${namespace}__${name}` : name,
  );
  return {
    body,
    text,
    count: (marker) => text.split(marker).length - 1,
    functions,
    tools,
    mcpTools: tools.filter(TOOLS[tool].isMcp),
    subagents: TOOLS[tool].subagents({ text, functions }),
  };
}

function callOf(place, tool, step, turn, number) {
  const [[verb, value]] = Object.entries(step);
  if (verb !== 'call' && !TOOLS[tool][verb]) throw new Error(`${tool} has no function for the step "${verb}"`);
  const [name, input] = verb === 'call' ? value : TOOLS[tool][verb](verb === 'read' ? place.path(value) : value);
  const offered = turn.functions[turn.tools.indexOf(name)];
  return { id: CALL_ID + number, name: offered?.name ?? name, namespace: offered?.namespace, input };
}

/**
 * Starts a real tool in a place with one prompt, plays its model, and returns the last request that the model got:
 * `text` and `count(marker)`, the names in `tools`, `mcpTools` and `subagents`, and the raw `body`. That request holds
 * the whole conversation. `turns` has every request in the same form, and `output` what the tool printed.
 *
 * - `steps` are the model's replies, in order: `{ read: path }`, `{ shell: command }`, `{ skill: name }` (not Codex,
 *   whose model reads SKILL.md) or `{ call: [name, input] }`.
 * - With `subagent`, the model first delegates to that subagent. The steps and the result are then the subagent's.
 * - With `onTerminal`, Copilot runs as a person starts it, since only then does it take `/name` for a skill.
 * - The tool is stopped at that last request, unless `finish` lets it end by itself, as hooks at the end need.
 */
export async function record(
  place,
  tool,
  { prompt = 'hi', steps = [], subagent, finish = false, args = [], onTerminal = false } = {},
) {
  const turns = [];
  const { promise: isRecorded, resolve, reject } = withResolvers();
  let calls = 0;

  async function answer(request, response) {
    const [write, raw] = [replyWriter(request.url), await readAll(request)];
    if (!write) return response.writeHead(404).end();
    const reply = (step) => {
      const events = write(step && callOf(place, tool, step, turn, calls++));
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events);
    };
    const turn = turnOf(tool, JSON.parse(raw));
    const isDelegated = turn.text.includes(TASK) && !turn.text.includes(`${CALL_ID}0`);
    if (subagent && !isDelegated) {
      if (calls === 0) return reply({ delegate: subagent });
      // Codex goes on while its subagent starts, and would end before it. Left without a reply, it waits.
      if (tool === 'codex' && turn.text.includes('"agent_id"')) return undefined;
      if (turns.length === 0) throw new Error(`${tool} did not start ${subagent}: ${tailOf(turn)}`);
      return reply();
    }
    // Titles and summaries are asked for without functions.
    if (!subagent && turn.tools.length === 0 && !turn.text.includes(prompt)) return reply();
    const step = steps[turns.push(turn) - 1];
    return step || finish ? reply(step) : resolve();
  }

  const server = createServer((request, response) => void answer(request, response).catch(reject));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const acts = steps.length > 0 || subagent !== undefined;
  const command = [tool, ...TOOLS[tool].args({ prompt, origin, acts, onTerminal }), ...args];
  const quoted = `stty cols 100 rows 30; exec ${command.map((word) => `'${word}'`).join(' ')}`;
  const [program, ...words] = onTerminal ? ['script', '-qec', quoted, '/dev/null'] : command;
  const child = spawn(program, words, {
    cwd: place.dir,
    env: { ...TOOLS[tool].env(origin), ...place.env, PWD: place.dir },
    stdio: [onTerminal ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    // In a group of its own, so that its servers stop with it.
    detached: true,
    timeout: 120_000,
  });
  let output = '';
  for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (data) => (output += data));
  const hasEnded = once(child, 'exit');
  try {
    await Promise.race([isRecorded, hasEnded]);
  } finally {
    stopGroup(child.pid);
    await hasEnded;
    server.close().closeAllConnections();
  }
  if (turns.length <= steps.length) throw new Error(`${tool} sent ${turns.length} requests, too few:\n${output}`);
  return { ...turns.at(-1), turns, output };
}

const tailOf = ({ body }) =>
  stringsIn((body.messages ?? body.input ?? body.contents).slice(-2))
    .join(' ')
    .slice(-600);

function withResolvers() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
}

function stopGroup(pid) {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

import { describe, expect, test } from 'vitest';
import { expectAgreement } from './agreement.ts';
import { ask, clientSandbox, trust } from './clients.ts';

const rule = (selector, enabled = false) => `[[skills.config]]\n${selector}\nenabled = ${enabled}\n`;
const byPath = 'path = "~/.agents/skills/review/SKILL.md"';
const claudeOff = (more = '') => `{ "skillOverrides": { "review": "off" }${more} }`;
const copilotOff = (more = '') => `{ "disabledSkills": ["review"]${more} }`;
const permission = (value) => JSON.stringify({ permission: value });

/** Hand-written client configs: by tool and file, what each is and its text. `~/` marks the user's files. */
const CONFIGS = {
  claude: {
    '~/.claude/settings.json': {
      off: claudeOff(),
      'name only': '{ "skillOverrides": { "review": "name-only" } }',
      'manual only': '{ "skillOverrides": { "review": "user-invocable-only", "model-only": "user-invocable-only" } }',
      'a glob': '{ "skillOverrides": { "rev*": "off", "Review": "off" } }',
      'a comment': `// mine\n${claudeOff()}`,
      'a trailing comma': claudeOff(','),
      'a bad value': '{ "skillOverrides": { "review": "off", "other": false } }',
      'a mistyped setting': claudeOff(', "model": 4'),
      'mistyped permissions': claudeOff(', "permissions": []'),
      'a mistyped env': claudeOff(', "env": "A=b"'),
      'a mistyped number': claudeOff(', "cleanupPeriodDays": "7"'),
      'a mistyped flag': claudeOff(', "alwaysThinkingEnabled": "true"'),
      'a BOM and an unknown key': `\uFEFF${claudeOff(', "mine": 1')}`,
      'a deny rule': '{ "permissions": { "deny": ["Skill(review)"] } }',
      empty: '',
    },
    '~/.claude/settings.local.json': { off: claudeOff() },
    '.claude/settings.json': { off: claudeOff() },
  },
  codex: {
    '~/.codex/config.toml': {
      'a path with ~': rule(byPath),
      'a relative path': rule('path = "../.agents/skills/review/SKILL.md"'),
      'a path through a link': rule('path = "~/.claude/skills/review/SKILL.md"'),
      'a folder': rule('path = "~/.agents/skills/review"'),
      'a name': rule('name = "review"'),
      'a name in other case': rule('name = "Review"'),
      'both selectors': rule(`${byPath}\nname = "review"`),
      'on after off': rule(byPath) + rule('name = "review"', true),
      'off after on': rule('name = "review"', true) + rule(byPath),
      'inline, with BOM and CRLF': '\uFEFF[skills]\r\nconfig = [{ name = "review", enabled = false }]\r\n',
      'no enabled': '[[skills.config]]\nname = "review"\n',
      'a number as name': rule('name = 1'),
      'bad syntax': 'model = \n',
      'a mistyped setting': 'model = 4\n',
      'a mistyped table': 'mcp_servers = []\n',
      'a budget of 0': '[skills]\nmax_context_tokens = 0\n',
    },
    '.codex/config.toml': { off: rule('name = "review"'), 'bad syntax': 'model = \n' },
  },
  copilot: {
    '~/.copilot/settings.json': {
      'comments, a trailing comma and a BOM': `\uFEFF// mine\n${copilotOff(',')}`,
      'other case and a glob': '{ "disabledSkills": ["Review", "rev*"] }',
      'a number among the names': '{ "disabledSkills": ["review", 1] }',
      broken: copilotOff(' oops'),
      'the store ignored': '{ "ignoredSkillsLocations": ["~/.agents/skills"] }',
      "one skill's folder ignored": '{ "ignoredSkillsLocations": ["~/.agents/skills/review"] }',
    },
    '~/.copilot/config.json': { off: copilotOff() },
    '.github/copilot/settings.json': {
      off: copilotOff(', "mine": 1'),
      'a comment': `// mine\n${copilotOff()}`,
      'a BOM': `\uFEFF${copilotOff()}`,
    },
  },
  gemini: {
    '~/.gemini/settings.json': {
      'a comment and other case': '// mine\n{ "skills": { "disabled": ["REVIEW"] } }',
      'skills off': '{ "skills": { "enabled": false } }',
    },
  },
  opencode: {
    '~/.config/opencode/opencode.json': {
      'a pattern, then an exception': permission({ skill: { '*': 'deny', 'rev?ew': 'ask' } }),
      'an exception, then a pattern': permission({ skill: { review: 'deny', '*': 'allow' } }),
      'a later rule for every tool': permission({ skill: { review: 'deny' }, '*': 'allow' }),
      'a bare deny': permission({ skill: 'deny' }),
      'the tool off': '{ "tools": { "skill": false } }',
      'a BOM': `\uFEFF${permission({ skill: { review: 'deny' } })}`,
    },
    '.opencode/opencode.jsonc': { off: permission({ skill: { review: 'deny' } }) },
  },
};

describe.for(Object.keys(CONFIGS))('%s', (tool) => {
  const cases = Object.entries(CONFIGS[tool]).flatMap(([file, texts]) =>
    Object.entries(texts).map(([label, text]) => [file, label, text]),
  );

  test.each(cases)('%s with %s', async (file, _label, text) => {
    const home = clientSandbox();
    const place = file.startsWith('~') ? home : home.repository();
    if (place !== home) trust(place);
    place.skill('review');
    place.skill('model-only', {
      files: { 'SKILL.md': '---\nname: model-only\ndescription: a\nuser-invocable: false\n---\n' },
    });
    place.config(`[tools.${tool}]\n`);
    place.ok('sync');
    place.write(file, text);
    // Where Claude Code starts matters: in the home folder, the user's folder is a project's too.
    await expectAgreement(place === home ? home.at('../elsewhere') : place, { tools: [tool] });
  });
});

test.each(['\uFEFF{}', '{ "ui": {}, }'])('Gemini CLI does not start with the settings %j', async (text) => {
  const home = clientSandbox();
  home.skill('review');
  home.config('[tools.gemini]\n');
  home.write('.gemini/settings.json', text);
  await expect(ask(home, 'gemini')).rejects.toThrow('fix the configuration');
  expect(home.json('status').skills[0].tools.gemini).toMatchObject({ state: 'rejected', loads: false });
});

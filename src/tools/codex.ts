import { dirname, join } from 'node:path';
import { valueAt } from '../formats/entries.ts';
import type { Document, Entry, Value } from '../formats/types.ts';
import { expandPath, folderFromEnv, type Host } from '../system/host.ts';
import { ancestors, realPath } from '../system/paths.ts';
import { refusedConfig } from './rules.ts';
import type { ConfigFile, SwitchRule, Tool } from './tool.ts';

const RULES = ['skills', 'config'];

export const codexHome = (host: Host): string => folderFromEnv(host, 'CODEX_HOME', '.codex');

/** Codex ignores skill rules in a project's config, so every scope writes to the user's. */
const userConfig = (host: Host): ConfigFile => ({ path: join(codexHome(host), 'config.toml'), format: 'toml' });

const ruleEntry = (value: Value): Entry => ({ at: RULES, value, item: true });

function readRule(value: Value, file: ConfigFile, host: Host): SwitchRule[] {
  const { path, name, enabled: on } = Object(value) as Document;
  if (typeof on !== 'boolean') {
    throw refusedConfig(file, 'A [[skills.config]] entry lacks `enabled = true` or `false`, so Codex loads no skills.');
  }
  const entry = ruleEntry(value);
  if (typeof name === 'string' && path === undefined) return [{ by: 'name', key: name, on, entry }];
  if (typeof path !== 'string' || name !== undefined) return [];
  return [{ by: 'path', key: realPath(expandPath(host, path, dirname(file.path))), on, entry }];
}

export const codex: Tool = {
  id: 'codex',
  label: 'Codex',
  reader: 'codex',
  root: ({ host, project }) => (project ? join(project.root, '.codex', 'skills') : join(codexHome(host), 'skills')),
  readsStore: () => true,
  mirrorMode: 'link',
  discovery: {
    roots({ host, project }) {
      const folders = project ? ancestors(project.root, project.checkout?.root ?? project.root) : [];
      const inProject = folders.flatMap((folder) => [
        join(folder, '.agents', 'skills'),
        join(folder, '.codex', 'skills'),
      ]);
      return [...inProject, join(host.home, '.agents', 'skills'), codex.root({ host })];
    },
    scan: { depth: 6, skips: (name) => name.startsWith('.') },
    identity: 'name',
    namesakes: 'all',
    skipsLinkedSkillFile: true,
  },
  switch: {
    by: 'path',
    files: ({ host }) => ({ shared: userConfig(host), personal: userConfig(host) }),
    consulted: ({ host }) => [userConfig(host)],
    rules(document, file, host) {
      const rules = valueAt(document, RULES) ?? [];
      if (!Array.isArray(rules))
        throw refusedConfig(file, '`skills.config` is not an array, so Codex loads no skills.');
      return rules.flatMap((rule) => readRule(rule, file, host));
    },
    off: (path) => ruleEntry({ path, enabled: false }),
    whenBroken: 'loads-nothing',
    limits: () => undefined,
  },
};

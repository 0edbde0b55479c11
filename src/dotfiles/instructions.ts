import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { trustedPath } from '../config/scope.ts';
import { hasEntry } from '../formats/entries.ts';
import type { Setup } from '../plan/survey.ts';
import { expandPath, type Host } from '../system/host.ts';
import { ancestors, portablePath, realPath, realPlace } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { type Draft, type ManagedClient } from './draft.ts';
import { INSTRUCTIONS, instructionsPath } from './subjects.ts';

const FENCED_OR_QUOTED =
  /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S]))|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s#])+)(#\S*)?/g;

/** The `@path` imports that Claude Code follows in a file, each with the real path that it names. */
export function importsIn(host: Host, file: string, text: string): { written: string; real: string }[] {
  const folder = dirname(realPath(file));
  return [...text.replace(FENCED_OR_QUOTED, ' ').matchAll(IMPORT)].map(([written, path = '']) => ({
    written,
    real: realPath(expandPath(host, path.replaceAll('\\ ', ' '), folder)),
  }));
}

/**
 * Copilot reads a project's CLAUDE.md too, and would send AGENTS.md a second time. It does not follow an import that
 * has a `#` part, which Claude Code ignores.
 */
export function importLine(setup: Setup, file: string, label = 'skills-sync'): string {
  if (setup.scope.kind === 'user') return '@~/.agents/AGENTS.md';
  return `@${portablePath(dirname(realPath(file)), instructionsPath(setup))}#${label}`;
}

const sameText = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && normalText(a) === normalText(b);

export const normalText = (text: string): string => text.replaceAll('\r\n', '\n').trim();

/** Claude Code reads a project's AGENTS.md by itself, unless it finds a file of its own there or further up. */
function importers({ setup, disk }: Draft, { client, site }: ManagedClient): { path: string; personal?: boolean }[] {
  const { scope } = setup;
  if (!site.project) return [{ path: client.instructions(site) }];
  const local = 'CLAUDE.local.md';
  const own = client.projectInstructions.map((name) => ({ path: join(scope.root, name) }));
  const existing = own.filter(({ path }) => disk.exists(path));
  if (existing.length > 0) return existing;
  const isOutranked = ancestors(scope.root)
    .flatMap((folder) => [...client.projectInstructions, local].map((name) => join(folder, name)))
    .some((path) => path !== client.instructions(site) && disk.exists(path));
  return isOutranked ? [{ path: join(scope.root, local), personal: true }] : [];
}

function draftImport(draft: Draft, managed: ManagedClient, source: string): string | undefined {
  const { setup, disk } = draft;
  const { host, project } = setup.site;
  const tool = managed.tool.id;
  const real = realPath(source);
  const candidates = importers(draft, managed);
  if (candidates.some(({ path }) => realPath(path) === real)) return undefined;
  const importsOf = (path: string, text = disk.read(trustedPath(setup.scope, path)) ?? ''): string[] =>
    importsIn(host, path, text).flatMap((found) => (found.real === real ? found.written : []));
  const chosen = candidates.find(({ path }) => importsOf(path).length > 0) ?? candidates[0];
  if (!chosen) return undefined;

  const { path, personal } = chosen;
  const text = disk.read(path) ?? '';
  const line = importLine(setup, path);
  const written = importsOf(path);
  if (written.length === 0 && importsOf(path, `${text}\n\n${line}`).length === 0) {
    const message = 'It ends inside a code block or a comment, where an import would not count.';
    throw new Failure({ code: 'cannot-import', path, message, fix: 'Close that, then run `skills-sync sync`.' });
  }
  const file = disk.config({ path, format: 'markdown', within: project?.root });
  const entry = { at: ['lines'], value: line, item: true };
  const met = written.length > 0;
  // In a project the line carries our name, so a teammate's sync wrote it.
  const ownership = project && hasEntry(file.document, entry) ? 'ours' : undefined;
  draft.entries.push({ file, entry, met, ownership, verb: 'add import', subject: INSTRUCTIONS, tool, personal });

  const code = 'instructions-twice';
  if (text.trim() && sameText(text.replace(line, ''), disk.read(trustedPath(setup.scope, source)))) {
    const message = 'This file has the same text as the AGENTS.md that it imports, so Claude Code gets it twice.';
    const fix = 'Keep it once with `skills-sync adopt --instructions`.';
    draft.report(INSTRUCTIONS, tool, { code, severity: 'warning', path, message, fix });
  }
  const copilotFollows = path === join(setup.scope.root, 'CLAUDE.md') && written.some((one) => !one.includes('#'));
  if (copilotFollows && draft.clients.some((other) => other.tool.id === 'copilot')) {
    const message = 'Copilot reads AGENTS.md and also follows this import, so it gets the text twice.';
    const fix = `Write the import as ${line}, which only Claude Code follows.`;
    draft.report(INSTRUCTIONS, 'copilot', { code, severity: 'note', path, message, fix });
  }
  return path;
}

function draftMirror(draft: Draft, { tool, client, site, chosen, onEdit }: ManagedClient, source: string): string {
  const { state, disk } = draft;
  const first = client.instructions(site);
  const isHandWritten = (): boolean => {
    if (!disk.exists(first) || realPath(first) === realPath(source) || state.placed?.[realPlace(first)]) return false;
    return lstatSync(first).isSymbolicLink() || ![disk.read(source), ''].includes(disk.read(first));
  };
  const path = client.moreInstructions && isHandWritten() ? client.moreInstructions(site) : first;
  const advice = 'Or keep both texts with `skills-sync adopt --instructions`.';
  return draft.mirror({ subject: INSTRUCTIONS, tool: tool.id, path, onEdit, advice }, source, chosen === 'copy').path;
}

function draftFor(draft: Draft, managed: ManagedClient, source: string): void {
  const { setup, disk } = draft;
  const { tool, client } = managed;
  const { project } = setup.site;
  const importer = client.imports ? draftImport(draft, managed, source) : undefined;
  const mirror = client.imports || project ? undefined : draftMirror(draft, managed, source);
  const path = importer ?? mirror ?? source;
  const reason = importer
    ? `Imported by ${basename(path)}.`
    : mirror
      ? `Mirrored as ${basename(path)}.`
      : 'Read directly.';
  const cell = { subject: INSTRUCTIONS, tool: tool.id, path, reason };

  const override = client.instructionsOverride && join(dirname(path), client.instructionsOverride);
  if (override && disk.exists(override) && lstatSync(override).size > 0) {
    const message = `${tool.label} reads this file instead of AGENTS.md.`;
    const fix = 'Move its text to AGENTS.md, and remove it.';
    draft.report(INSTRUCTIONS, tool.id, {
      code: 'instructions-hidden',
      severity: 'warning',
      path: override,
      message,
      fix,
    });
    draft.reach.push({ ...cell, state: 'shadowed', reason: message });
  } else draft.reach.push(cell);

  const limit = project && client.instructionsLimit;
  if (limit && Buffer.byteLength(disk.read(trustedPath(setup.scope, source)) ?? '') > limit) {
    const message = `By default ${tool.label} reads only the first ${limit >> 10} KiB of it.`;
    const fix = "Shorten it, or raise project_doc_max_bytes in Codex's config.";
    draft.report(INSTRUCTIONS, tool.id, { code: 'instructions-cut', severity: 'note', path: source, message, fix });
  }
}

export function draftInstructions(draft: Draft): void {
  if (!draft.setup.layers.shared.config.instructions) return;
  const source = instructionsPath(draft.setup);
  draft.attempt(INSTRUCTIONS, undefined, source, () => {
    draft.requireSource(source, 'Write it, or gather what the tools have with `skills-sync adopt --instructions`.');
    trustedPath(draft.setup.scope, source);
    for (const managed of draft.clients) {
      draft.attempt(INSTRUCTIONS, managed.tool.id, source, () => draftFor(draft, managed, source));
    }
  });
}

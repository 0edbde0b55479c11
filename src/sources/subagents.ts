import { join, posix } from 'node:path';
import { loadLayers } from '../config/layers.ts';
import { trustedPath } from '../config/scope.ts';
import { setKey } from '../formats/entries.ts';
import { itemId, nameOf } from '../kinds/item.ts';
import { declaresCode, plainStem, readDefinition } from '../kinds/subagents/definition.ts';
import { subagentFile } from '../kinds/subagents/folders.ts';
import { ABSENT, editFile } from '../plan/action.ts';
import { isGone, readText } from '../system/files.ts';
import { foldName } from '../system/paths.ts';
import { PLUGIN_ROOT } from '../tools/authoring.ts';
import type { Addition } from './add.ts';
import { attempt, type Change, stage } from './change.ts';
import { matching, passed } from './choose.ts';
import { digestOfFile } from './content.ts';
import type { Reason } from './find.ts';
import { portableSource } from './lock-file.ts';
import type { Plugin } from './plugins.ts';
import { checkStorable, isSkillName, tooLarge, unsafe } from './refusals.ts';
import { reviewSkill } from './review.ts';
import type { Session } from './session.ts';
import type { Snapshot } from './snapshot.ts';
import { SourceTree } from './source-tree.ts';
import { isGitUrl } from './spec.ts';

function newSubagent(session: Session, stem: string, path: string, bytes: Buffer, from?: string[]): Change {
  const [skill, text, file] = [itemId('subagents', stem), bytes.toString(), `${stem}.md`];
  const { findings } = reviewSkill(stage(session, 'agents', new Map([[file, { kind: 'f', bytes }]])));
  if (declaresCode(readDefinition(text, stem))) {
    const message = 'Declares hooks, servers or permissions that a tool acts on by itself.';
    findings.unshift({ code: 'runs-hooks', level: 'high', path: `agents/${file}`, message });
  }
  const put = {
    op: 'put',
    verb: 'install',
    subject: skill,
    path,
    expect: ABSENT,
    content: { kind: 'file', text, from },
  } as const;
  return { skill, state: 'new', problems: [], put, review: { findings, faults: [] } };
}

/** Copies the plugins' subagents into the store, and turns sharing on. The lock notes their source, but does not pin them. */
export async function planSubagents(
  session: Session,
  snapshot: Snapshot,
  plugins: readonly Plugin[],
  exclude: readonly string[] = [],
): Promise<Addition> {
  const { scope, scratch } = session;
  const addition: Addition = { changes: [], passedOver: [] };
  const all = [...new Set(plugins.flatMap(({ subagents }) => subagents))].map((path) => ({
    path,
    name: plainStem(posix.basename(path, '.md')),
  }));
  if (all.length === 0) return addition;
  const texts = await (await SourceTree.of(snapshot)).read(all.map(({ path }) => path));
  const excluded = (await Promise.all(exclude.map((glob) => matching(all, nameOf(glob))))).flat();
  const isShared = (await loadLayers(scratch.host, scope)).shared.config.subagents;
  const settings = isShared ? [] : [editFile(scope.configFile, 'write config', [setKey(['subagents'], true)])];
  for (const one of all) {
    const { name, path } = one;
    const [bytes, id] = [texts.get(path), itemId('subagents', name)];
    const place = subagentFile(scope, name);
    const unpinned = bytes && {
      source: portableSource(scratch.host, scope, snapshot.source),
      path,
      digest: digestOfFile(bytes),
    };
    const isTaken = isSkillName(name) && !isGone(place);
    const isRival = addition.changes.some(({ skill }) => foldName(skill) === foldName(id));
    const leave = (reason: Reason): number => addition.passedOver.push(passed({ name: id, path }, reason));
    if (excluded.includes(one)) leave('excluded');
    else if (PLUGIN_ROOT.test(String(bytes))) leave('plugin-only');
    else if (isTaken && readText(place) === String(bytes))
      addition.changes.push({ skill: id, state: 'current', problems: [], unpinned });
    else if (isTaken || isRival) leave('taken');
    else {
      const change = await attempt(session, id, () => {
        if (!isSkillName(name)) throw unsafe(snapshot.source, `"${name}" cannot be the name of a subagent.`);
        checkStorable(snapshot.source, name);
        if (!bytes) throw tooLarge(snapshot.source, `${path} is over 1 MB, or is not a file.`);
        const { source, commit, isFolder } = snapshot;
        const from = commit || isGitUrl(source) ? undefined : [isFolder ? join(source, path) : source];
        return { ...newSubagent(session, name, trustedPath(scope, place), bytes, from), settings, unpinned };
      });
      addition.changes.push(change);
    }
  }
  return addition;
}

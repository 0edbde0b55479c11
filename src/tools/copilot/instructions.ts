import { basename, join } from 'node:path';
import type { Instructions } from '../../kinds/instructions/item.ts';
import type { Host } from '../../system/host.ts';
import type { BindingSite, InstructionsBinding, MirrorWant, Report } from '../binding.ts';
import { importsIn } from '../imports.ts';
import {
  ADOPT,
  importsOutside,
  isHandWritten,
  lacking,
  leadsTo,
  mirroredAtHome,
  readDirectly,
  repeats,
  slotAt,
  twice,
} from '../instructions.ts';
import { copilotHome } from './home.ts';

const LABEL = 'Copilot';
const OWN_FILE = 'copilot-instructions.md';

const userFile = (host: Host): string => join(copilotHome(host), OWN_FILE);

/** Copilot reads the other tools' files too. It sends equal texts once, but writes out an import only in the first. */
function repetitions(item: Instructions, { host, disk }: BindingSite, isNested: boolean): Report[] {
  const [claude, own] = [join(item.folder, 'CLAUDE.md'), join(item.folder, '.github', OWN_FILE)];
  const isOwnText = disk.exists(claude) && !leadsTo(disk, claude, item);
  const imports = isOwnText ? importsIn(host, disk.real(claude), disk.peek(claude)) : [];
  const follows = imports.some(({ real, written }) => real === disk.real(item.path) && !written.includes('#'));
  const problems: Report[] = [];
  if (follows) {
    const message = 'Copilot reads AGENTS.md and also follows this import, so it gets the text twice.';
    problems.push(twice(claude, message, `Run ${ADOPT}, or write the import as @AGENTS.md#skills-sync.`, 'note'));
  }
  const others = isNested ? ['GEMINI.md', join('.claude', 'CLAUDE.md')].map((name) => join(item.folder, name)) : [];
  for (const path of [own, ...others].filter((one) => item.imports.length > 0 && leadsTo(disk, one, item))) {
    const message = 'Copilot also reads this link, and can get the text twice because AGENTS.md has imports.';
    problems.push(twice(path, message, 'Move the imported text into AGENTS.md.', 'note'));
  }
  const copy =
    isNested &&
    [claude, ...others].find((one) => disk.isOurs(one) && disk.peek(one) === item.text && !leadsTo(disk, one, item));
  if (copy) {
    const message = 'Copilot also reads this copy, and can get the text twice when it works below where it started.';
    problems.push(
      twice(copy, message, `Use links, or remove every hand-written ${basename(copy)} with ${ADOPT}.`, 'note'),
    );
  }
  return problems;
}

/** The link that adoption left for GitHub's own features becomes a copy when the project moves to copies. */
function underOldName(item: Instructions, { disk, copies }: BindingSite): MirrorWant[] {
  const path = join(item.folder, '.github', OWN_FILE);
  const slot = slotAt(disk, path, item);
  return slot === 'ours' || (copies && slot === 'linked') ? [{ path, from: item.path, outlastsUs: true }] : [];
}

export const instructions: InstructionsBinding = {
  userFile,
  projectFiles: [join('.github', OWN_FILE)],
  projectFolders: ['.github/agents', '.github/instructions', '.github/prompts'],
  followsImports: true,
  // GitHub's own features look for a project's file under its old name.
  standIn: ({ project }, { copies, hasImports }) => (project && !copies && !hasImports ? 'link' : undefined),
  want(item, site) {
    const { host, project, disk } = site;
    if (project) {
      const problems = repetitions(item, site, item.folder !== project.root);
      const missed = importsOutside(item, project.checkout?.root ?? project.root);
      const direct = readDirectly(item);
      const wants = [...direct.wants, ...underOldName(item, site)];
      return lacking({ ...direct, wants, problems }, LABEL, item, missed);
    }
    const own = userFile(host);
    if (!isHandWritten(disk, own, item)) return mirroredAtHome(item, site, LABEL, own);
    const beside = join(copilotHome(host), 'instructions', 'skills-sync.instructions.md');
    const problems = disk.peek(own) === item.text ? [] : repeats(LABEL, own, disk.peek(own), item);
    const delivery = mirroredAtHome(item, site, LABEL, beside);
    return { ...delivery, problems: [...(delivery.problems ?? []), ...problems] };
  },
};

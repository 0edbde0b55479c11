import { basename, dirname, relative, resolve } from 'node:path';
import type { Action, Content } from '../plan/action.ts';
import { editedText } from '../plan/edited-text.ts';
import { type Folder, SKILL_FILE, type Skill } from '../store/scan.ts';
import { readText } from '../system/files.ts';
import { isInside, linkText, realPath, realPlace } from '../system/paths.ts';

/** The disk as it would be after some actions, so that a dry run can plan its later steps. */
export class Preview {
  private readonly texts = new Map<string, string | undefined>();
  private readonly contents = new Map<string, Content>();

  assume(actions: readonly Action[]): void {
    for (const action of actions) {
      if (action.op === 'edit') this.texts.set(action.path, editedText(action, this.read(action.path)));
      else if (action.op === 'put') this.contents.set(action.path, action.content);
      else this.contents.set(action.from, { kind: 'absent' }).set(action.path, { kind: 'clone', from: action.from });
    }
  }

  readonly read = (path: string): string | undefined => {
    const content = this.contents.get(path);
    if (content?.kind === 'file') return content.text;
    if (content?.kind === 'absent') return undefined;
    if (content?.kind === 'clone' || content?.kind === 'copy') return readText(content.from);
    return this.texts.has(path) ? this.texts.get(path) : readText(this.throughNewFolder(path));
  };

  /** Where a file lies, if an earlier step would have made its folder a link. */
  private throughNewFolder(path: string): string {
    const folder = dirname(path);
    return this.contents.get(folder)?.kind === 'link' ? resolve(this.real(folder), basename(path)) : path;
  }

  /** The paths at which earlier steps would have put or removed something. */
  get paths(): string[] {
    return [...this.contents.keys()];
  }

  /** The path with every link followed, those of earlier steps too. */
  real(path: string, trail: string[] = []): string {
    const place = realPlace(path);
    const content = this.contents.get(place);
    const text = content ? content.kind === 'link' && content.text : linkText(place);
    return text && !trail.includes(place) ? this.real(resolve(dirname(place), text), [...trail, place]) : place;
  }

  /** What an earlier step would have put at a path. */
  contentAt(path: string): Content | undefined {
    return this.contents.get(path);
  }

  /** The paths below a folder that earlier steps would have changed. */
  pathsBelow(folder: string): string[] {
    return [...this.contents.keys()].filter((path) => path !== folder && isInside(path, folder));
  }

  /** A new skill's `real` is where its content is now. */
  readonly amendSkills = (skills: Skill[], store: Folder, offFolders: Folder[]): Skill[] =>
    [undefined, ...offFolders].flatMap((offIn) => {
      const own = skills.filter((skill) => skill.offIn === offIn);
      return this.amendFolder(own, offIn ?? store).map((skill) => ({ ...skill, offIn }));
    });

  private amendFolder(skills: Skill[], { path: store, real: realStore }: Folder): Skill[] {
    const result = new Map(skills.map((skill) => [skill.relative, skill]));
    for (const [target, content] of this.contents) {
      const folder = content.kind === 'file' && basename(target) === SKILL_FILE ? dirname(target) : target;
      if (folder === realStore || !isInside(folder, realStore)) continue;
      const path = relative(realStore, folder);
      if (content.kind === 'absent') result.delete(path);
      if (
        content.kind === 'absent' ||
        content.kind === 'folder' ||
        (content.kind === 'file' && (folder === target || result.has(path)))
      )
        continue;
      const real =
        content.kind === 'link'
          ? realPath(resolve(dirname(folder), content.text))
          : content.kind === 'file'
            ? folder
            : content.from;
      result.set(path, { id: basename(folder), relative: path, path: resolve(store, path), real });
    }
    return [...result.values()];
  }
}

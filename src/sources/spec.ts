import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { expandPath, type Host } from '../system/host.ts';
import { realPath, statsOf } from '../system/paths.ts';
import { UsageFailure } from '../system/problem.ts';
import { withoutCredentials } from '../system/secrets.ts';

/** Where skills come from, as a person named it. */
export interface Spec {
  /** A git URL without credentials, or the real path of a folder. Safe to print and to store. */
  source: string;
  /** The URL as typed, if that held credentials. Only git may see it. */
  secretUrl?: string;
  /** Where in the repository to look. */
  path?: string;
  /** "<ref>/<path>" from a web address. Refs may hold slashes, so only the repository can tell where one ends. */
  refAndPath?: string;
  /** From `#ref`. */
  ref?: string;
  /** From `@skill`. */
  skill?: string;
}

const SCHEME_URL = /^(https?|ssh|git|file):\/\/(?!-|[^/]*@-)./i;
const SCP_URL = /^(\w[\w.+-]*@)?(\w[\w.-]+|\[[\da-f:]+\]):(?![-:]|\/\/)[^@]+$/i;
const SHORTHAND = /^([a-z\d][\w-]*)\/(\w[\w.-]*?|\.\w[\w.-]*?)(?:\.git)?(?:\/(.*))?$/i;
const WEB_PAGE = /^(https?:\/\/[^/]+(?:(?:\/[^/]+){2,}?(?=\/-\/)|(?:\/[^/]+){2}))(?:\/-)?\/(?:tree|blob)\/(.+)$/;

/** A place and a skill, as in `owner/repo@pdf`. A URL of a page or a file may have an `@` of its own. */
const WITH_SKILL = [
  /^([\w.~-]*\/[^@:]*[^@:/])@([^@]+)$/,
  /^(?!.*\/(?:tree|blob)\/)(\w+:\/\/[^/]*\/[^@?]*[^@?/])@([\w-]+)$/,
];

/** Git has more transports than these, and some of them run a command. */
export function isGitUrl(text: string): boolean {
  return !/\p{Cc}/u.test(text) && (SCHEME_URL.test(text) || SCP_URL.test(text));
}

/** A repository or a folder may be called "notes.skill" too. */
export function isArchive(source: string): boolean {
  if (!/\.(zip|skill)$/i.test(source)) return false;
  if (!isGitUrl(source)) return !statsOf(source)?.isDirectory();
  return /^https?:/i.test(source) && !/[/.@]git(hub|lab)\.com\/[^/]+\/[^/]+$/.test(source);
}

/** A branch, tag or commit that git cannot take for an option, a refspec or a range. */
export function isRef(text: string): boolean {
  return /^(?![-+/])[^\p{Cc} ~^:?*[\\]+$/u.test(text) && !/\.\.|@\{/.test(text);
}

export function checkRef(ref: string | undefined): void {
  if (ref === undefined || isRef(ref)) return;
  const message = `"${ref}" is not the name of a branch, tag or commit.`;
  throw new UsageFailure({ code: 'bad-source', message, fix: 'Correct --ref.' });
}

function badSource(text: string, message: string): UsageFailure {
  return new UsageFailure({
    code: 'bad-source',
    path: withoutCredentials(text),
    message,
    fix: 'Give owner/repo, an https, ssh, git or file URL, or a folder or archive that exists.',
  });
}

function folderOf(path: string): string {
  return path.replace(/(^|\/)SKILL\.md$|\/+$/, '');
}

function parseUrl(text: string): Spec {
  // A browser's address may end in a query or an anchor, which mean nothing to git.
  const url = /^http/i.test(text) ? text.replace(/^([^/]*\/\/[^/]*\/[^?#]*)[?#][^@]*$/, '$1') : text;
  const [, repository = url, page] = WEB_PAGE.exec(url) ?? [];
  if (SCHEME_URL.test(url) && !URL.canParse(url)) {
    throw badSource(text, 'This is not a valid URL. Special characters in a password need percent-encoding.');
  }
  const typed = repository.replace(/(?<=[^:/])\/+$/, '').replace(/^(https:\/\/)www\.(github\.com\/)/, '$1$2');
  const source = withoutCredentials(typed);
  // The query of a download URL may hold its access token.
  if (isArchive(url)) {
    const file = url.replace(/^(https:\/\/github\.com\/[^/]+\/[^/]+\/)blob\//, '$1raw/');
    const [plain, whole] = [withoutCredentials(file), file + text.slice(url.length)];
    return { source: plain, secretUrl: plain === whole ? undefined : whole };
  }
  try {
    const refAndPath = page && folderOf(decodeURIComponent(page));
    return { source, secretUrl: source === typed ? undefined : typed, refAndPath };
  } catch {
    throw badSource(text, 'A % in this URL is not followed by the code of a character.');
  }
}

/** Other installers take `#ref` and `@skill` at the end of a source. A folder that exists keeps its whole name. */
export function parseSource(host: Host, text: string): Spec {
  const folder = isGitUrl(text) ? /^file:\/\/(.*)/.exec(text)?.[1] : expandPath(host, text, host.cwd);
  if (folder !== undefined && existsSync(folder)) return parsePlace(host, text);
  const [, address = text, fragment] = /^((?:[^#]*\/\/[^/#]*\/|(?![^#]*\/\/))[^#]+)#(.*)$/.exec(text) ?? [];
  const [ref, afterRef] = fragment?.split('@') ?? [];
  const [, place = address, skill = afterRef] = WITH_SKILL.map((form) => form.exec(address)).find(Boolean) ?? [];
  const spec = parsePlace(host, place);
  // In a web page's URL, the part after `#` is an anchor and not a ref.
  const isAnchor = !ref || ref === 'readme' || spec.refAndPath !== undefined || address.includes('?');
  if (!isAnchor) checkRef(ref);
  return { ...spec, ref: isAnchor ? undefined : ref, skill };
}

function parsePlace(host: Host, text: string): Spec {
  if (text.startsWith('-')) throw badSource(text, 'A source cannot start with "-": git would take it for an option.');
  if (isGitUrl(text)) return parseUrl(text);
  const folder = expandPath(host, text, host.cwd);
  if (text !== '' && existsSync(folder)) return { source: realPath(folder.replace(/[/\\]SKILL\.md$/, '')) };
  const [, owner, repository, path] = SHORTHAND.exec(text) ?? [];
  if (owner) return { source: `https://github.com/${owner}/${repository}`, path: path && folderOf(path) };
  const isPath = isAbsolute(text) || /^[.~]/.test(text);
  throw badSource(text, isPath ? 'There is no such folder.' : 'This is not a kind of source that skills-sync fetches.');
}

/** Equal for the spellings of one repository's address. */
export function sourceKey(source: string): string {
  return /^file:/i.test(source) || !isGitUrl(source) ? source : source.replace(/(\.git)?\/*$/, '');
}

import { safeParse } from 'valibot';
import type { Server } from '../config/dotfiles.ts';
import { configSchema } from '../config/schema.ts';
import { parseDocument } from '../formats/read.ts';
import type { Setup } from '../plan/survey.ts';
import { committedTexts } from '../system/git.ts';
import { toProblem } from '../system/problem.ts';

const VERSIONS_READ = 30;

type Servers = ReadonlyMap<string, Server> | undefined;

/** The servers that a project's config declared in its latest commits. Git is asked only when needed. */
export class CommittedServers {
  private readonly read = new Map<number, Servers[]>();

  constructor(private readonly setup: Setup) {}

  atHead(name: string): Server[] {
    return this.versionsOf(name, 1);
  }

  versionsOf(name: string, count = VERSIONS_READ): Server[] {
    const { scope, site } = this.setup;
    if (!scope.checkout) return [];
    const { path } = scope.configFile;
    const versions = this.read.get(count) ?? committedTexts(site.host, scope.root, path, count).map(serversIn);
    this.read.set(count, versions);
    return versions.flatMap((servers) => servers?.get(name) ?? []);
  }
}

function serversIn(text: string): Servers {
  try {
    const result = safeParse(configSchema.entries.mcp, parseDocument(text, 'toml', '').mcp);
    return result.success ? result.output : undefined;
  } catch (error) {
    // A commit with a broken config declared nothing.
    toProblem(error, '');
    return undefined;
  }
}

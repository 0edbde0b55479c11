import type { SkillFile } from '../skills/frontmatter.ts';

export interface BodyLine {
  line: number;
  text: string;
  /** Within a code fence, or one of its two markers. */
  fenced: boolean;
}

export function bodyLines({ body, bodyLine }: Pick<SkillFile, 'body' | 'bodyLine'>): BodyLine[] {
  let open: string | undefined;
  return body.split('\n').map((text, index) => {
    if (!text.includes('```') && !text.includes('~~~'))
      return { line: bodyLine + index, text, fenced: open !== undefined };
    const [, marker, rest = ''] = /^\s*(`{3,}|~{3,})(.*)/.exec(text) ?? [];
    const wasOpen = open !== undefined;
    if (open === undefined) open = rest.includes('`') ? undefined : marker;
    else if (marker?.startsWith(open) && rest.trim() === '') open = undefined;
    return { line: bodyLine + index, text, fenced: wasOpen || open !== undefined };
  });
}

/** The lines at which Claude Code runs a command while it loads the skill. It does so inside code fences too. */
export function injectedCommands(lines: BodyLine[]): BodyLine[] {
  return lines.filter(({ text }) => text.includes('!') && /(?:^|\s)!`[^`]+`|^\s*```!/.test(text));
}

import type { Frontmatter, SkillFile } from '../../skills/frontmatter.ts';
import { asLibyaml, lacks, lacksFrontmatter, textOf } from './common.ts';
import type { Reading } from './reading.ts';

type Texts = [name: string | undefined, description: string | undefined];

function asYaml(frontmatter: Frontmatter): Texts {
  return frontmatter.fault || frontmatter.repeatLine
    ? [undefined, undefined]
    : [textOf(frontmatter, 'name'), textOf(frontmatter, 'description')];
}

/** Where YAML gives no two texts, Gemini CLI takes the last line that begins with each key. */
function asLines({ source }: Frontmatter): Texts {
  const last = (entry: RegExp): string | undefined =>
    [...source.matchAll(entry)]
      .at(-1)?.[1]
      ?.trim()
      .replace(/^(["'])(.*)\1$/, '$2');
  return [last(/^[ \t]*name[ \t]*:(.*)/gim), last(/^[ \t]*description[ \t]*:(.*)/gim)];
}

export function readAsGemini({ frontmatter }: SkillFile): Reading {
  if (!frontmatter) return lacksFrontmatter();
  const parsed = asYaml(asLibyaml(frontmatter));
  const [name, description] = parsed.includes(undefined) ? asLines(frontmatter) : parsed;
  if (name === undefined) return lacks('name', frontmatter);
  if (description === undefined) return lacks('description', frontmatter);
  return { name: name.replace(/[:\\/<>*?"|]/g, '-'), descriptionLength: description.length };
}

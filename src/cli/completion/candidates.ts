import type { CommandSpec, OptionSpec } from '../command.ts';

export interface Candidate {
  word: string;
  summary: string;
}

/** What the word being typed may be: one of `candidates`, or a value of the kind that its `placeholder` names. */
export interface Expectation {
  candidates: Candidate[];
  placeholder?: string;
  /** What stands before the value within the word, such as "--tool=claude,". */
  prefix: string;
  /** The arguments and the options typed before. */
  args: string[];
  options: Map<string, string>;
}

export interface Grammar {
  commands: readonly CommandSpec[];
  /** Every option that a command takes; without one, those that may come before it. */
  optionsOf: (command?: CommandSpec) => OptionSpec[];
}

const nameOf = ({ usage }: CommandSpec): string => usage.split(' ')[0] ?? '';
const flagsOf = ({ flags }: OptionSpec): string[] => flags.split(/[ ,]+/).filter((word) => word.startsWith('-'));
const placeholdersOf = (usage: string): string[] => usage.match(/(?<=[<[])[^>\]]+/g) ?? [];

export const plainWords = (words: readonly string[] = []): Candidate[] => words.map((word) => ({ word, summary: '' }));

/** Reads the words after the program's name, the last of which is being typed. All it knows comes from `grammar`. */
export function expectationAt({ commands, optionsOf }: Grammar, words: readonly string[]): Expectation {
  const last = words.at(-1) ?? '';
  const args: string[] = [];
  const options = new Map<string, string>();
  let command: CommandSpec | undefined;
  let awaited: OptionSpec | undefined;
  let onlyArguments = false;
  const find = (flag: string): OptionSpec | undefined =>
    optionsOf(command).find((spec) => flagsOf(spec).includes(flag));
  const note = (option: OptionSpec, value: string): unknown => options.set(flagsOf(option).at(-1) ?? '', value);
  const expect = (candidates: Candidate[], placeholder?: string, prefix = ''): Expectation => ({
    candidates,
    placeholder: placeholder?.replace(/s?\.\.\.$/, ''),
    prefix,
    args,
    options,
  });

  for (const word of words.slice(0, -1)) {
    if (awaited) {
      note(awaited, word);
      awaited = undefined;
    } else if (word === '--' && !onlyArguments) onlyArguments = true;
    else if (word.startsWith('-') && !onlyArguments) {
      const option = find(word);
      if (option && placeholdersOf(option.flags).length > 0) awaited = option;
      else if (option) note(option, '');
    } else if (command) args.push(word);
    else {
      command = commands.find((spec) => nameOf(spec) === word);
      if (!command) return expect([]);
    }
  }

  const [attached = '', flag = ''] = (!awaited && !onlyArguments && /^(--[^=]+)=/.exec(last)) || [];
  const option = awaited ?? find(flag);
  if (option) {
    const prefix = (option.many && last.slice(0, last.lastIndexOf(',') + 1)) || attached;
    return expect(plainWords(option.choices), placeholdersOf(option.flags)[0], prefix);
  }
  if (last.startsWith('-') && !onlyArguments) {
    const specs = [...optionsOf(command), { flags: '--help', summary: 'show how to use it' }];
    return expect(specs.map((spec) => ({ word: flagsOf(spec).at(-1) ?? '', summary: spec.summary })));
  }
  if (!command) return expect(commands.map((spec) => ({ word: nameOf(spec), summary: spec.summary })));
  if (args.length === 0 && command.choices) return expect(plainWords(command.choices));
  const placeholders = placeholdersOf(command.usage);
  return expect([], placeholders[args.length] ?? placeholders.find((name) => name.endsWith('...')));
}

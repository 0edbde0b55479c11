import { expect } from 'vitest';

/** What `status --json` says of one skill in one tool. */
export function cell(place, skill, tool, ...args) {
  return place.json('status', ...args).skills.find(({ id }) => id === skill)?.tools[tool];
}

export function codes(place, ...args) {
  return place.json(...args).problems.map(({ code }) => code);
}

export function modes(place, settings, rest = '') {
  const tables = Object.entries(settings).map(([tool, mode]) => `[tools.${tool}]\nmode = "${String(mode)}"\n`);
  place.config(tables.join('') + rest);
}

/** The text of every file that the history has saved. */
export function savedText(place) {
  const files = Object.entries(place.snapshot('~/.local/state/skills-sync', { skip: [] }));
  return files.flatMap(([path, content]) => (path.includes('/saved/') ? content : [])).join('\n');
}

/** The home folder without our state. */
export function visible(home) {
  return home.snapshot('.', { skip: ['.local', '.git'] });
}

/** Asserts that a sync succeeds and leaves every file, our state included, untouched. */
export function expectSettled(place) {
  const everything = () => place.snapshot('~/..', { stamps: true });
  const before = everything();
  place.ok('sync');
  expect(everything()).toEqual(before);
}

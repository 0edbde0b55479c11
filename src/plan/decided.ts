import type { Verdict } from './mirrors.ts';
import type { Place } from './survey.ts';

export interface Ruling {
  place: Place;
  verdict: Verdict;
}

/** The verdict for every place. An idle sync looks none up, so the index is built on first use. */
export class Decided {
  private byPath?: Map<string, Ruling>;

  constructor(readonly all: readonly Ruling[]) {}

  get(path: string): Ruling | undefined {
    if (!this.byPath) {
      this.byPath = new Map();
      for (const ruling of this.all) this.byPath.set(ruling.place.mirror.path, ruling);
    }
    return this.byPath.get(path);
  }
}

import { spawnSync } from 'node:child_process';

// A contender is { label, place, command, exits?, before?(), check?(stdout), after?() }. Only `command` is timed.

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [low, high] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}

export const median = (values) => percentile(values, 0.5);

export const bareNode = (place) => ({ label: 'node -e 0', place, command: [process.execPath, '-e', '0'] });

const GNU_TIME = ['time', 'gtime'].find((name) => /GNU/.test(spawnSync(name, ['--version']).stdout));

/** The first turn is checked, and weighed through GNU time, whose own cost the later turns are spared. */
function takeTurn({ place, command, exits, before, check, after }, isFirst) {
  const weigh = isFirst && GNU_TIME ? [GNU_TIME, '-q', '-f', '%M', '-o', place.path('~/peak')] : [];
  before?.();
  const { ms, stdout } = place.run([...weigh, ...command], exits);
  const megabytes = weigh.length ? (Number(place.read('~/peak')) * 1024) / 1e6 : undefined;
  if (isFirst) check?.(stdout);
  after?.();
  return { ms, megabytes };
}

/**
 * Times the contenders in turns, so that a busy moment slows them all. Each has `runs` turns after a warm-up, or stops
 * once it has used `seconds`; one too slow for a second turn is judged by its first.
 * Gives { label, ms, runs, megabytes } or { label, error } for each.
 */
export function race(contenders, { runs, seconds }) {
  const records = contenders.map((contender) => ({ contender, turns: [], spent: 0 }));
  for (let round = 0; round <= runs; round++) {
    for (const record of round % 2 ? records.toReversed() : records) {
      if (record.error || record.spent > seconds * 1000) continue;
      const start = performance.now();
      try {
        record.turns.push(takeTurn(record.contender, round === 0));
      } catch (error) {
        record.error = error.message;
      }
      record.spent += performance.now() - start;
    }
  }
  return records.map(({ contender: { label }, turns, error }) => {
    if (error) return { label, error };
    const times = (turns.length > 1 ? turns.slice(1) : turns).map((turn) => turn.ms);
    return { label, ms: median(times), runs: times.length, megabytes: turns[0].megabytes };
  });
}

import { pathToFileURL } from 'node:url';
import { ensure } from '../check.js';
import { Place } from '../place.js';
import { STORE } from '../project.js';
import { checkGone, checkSkill } from './steps.js';

const FETCHED = { name: 'fetched', path: 'fetched' };

/** A git repository on this disk with one skill, so that no network is timed. */
class Upstream extends Place {
  url = pathToFileURL(this.dir).href;
  version = 0;

  constructor() {
    super();
    this.release();
  }

  release() {
    this.write(
      'fetched/SKILL.md',
      `---\nname: fetched\ndescription: Use for fetching.\n---\n\nVersion ${++this.version}.\n`,
    );
    this.run(['git', 'add', '-A']);
    this.run(['git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '-qm', 'Release']);
  }
}

/** Each of these ends with the upstream's latest version in the store and its mirrors. */
function fetching(argsFor, prepare) {
  return {
    modeless: true,
    on(project) {
      const upstream = new Upstream();
      return {
        args: argsFor(upstream),
        before: () => prepare?.(project, upstream),
        check() {
          checkSkill(project, FETCHED)();
          ensure(
            project.read(`${STORE}/fetched/SKILL.md`) === upstream.read('fetched/SKILL.md'),
            'left an old version',
          );
        },
        after: () => project.cli('remove', 'fetched', '--yes'),
      };
    },
  };
}

const adding = ({ url }) => ['add', url, '--yes'];

export const SOURCES = {
  add: fetching(adding),
  update: fetching(
    () => ['update', '--yes'],
    (project, upstream) => {
      project.cli(...adding(upstream));
      upstream.release();
    },
  ),
  install: fetching(
    () => ['install', '--yes'],
    (project, upstream) => {
      project.cli(...adding(upstream));
      project.remove(`${STORE}/fetched`);
    },
  ),
  remove: {
    on: (project, skill) => ({
      args: ['remove', skill.name, '--yes'],
      check: checkGone(project, skill),
      after: () => project.cli('undo'),
    }),
  },
};

import { expect, test } from 'vitest';
import { startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

test("a project's new CLAUDE.md, which would hide AGENTS.md, gains the import", async () => {
  const home = sandbox();
  const project = home.repository();
  project.skill('a');
  project.write('AGENTS.md', 'Shared.\n');
  project.config('instructions = true');
  project.ok('sync');
  project.commit();
  await startDaemon(home);
  project.write('CLAUDE.md', 'New.\n');
  await until(() => expect(project.read('CLAUDE.md')).toContain('@AGENTS.md'));
});

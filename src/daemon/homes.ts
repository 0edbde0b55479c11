import { configHome, folderFromEnv, type Host, stateFolder } from '../system/host.ts';
import { TOOLS } from '../tools/index.ts';

/**
 * The variables that move the tools' folders or ours, as far as they are set. They are found by noting which ones
 * the tool table reads, so a new tool needs no entry here.
 */
export function homeVariables(host: Host): Record<string, string> {
  const read = new Set<string>();
  const env = new Proxy({}, { get: (_, name: string) => read.add(name) && host.env[name] });
  const site = { host: { ...host, env } };
  configHome(site.host);
  stateFolder(site.host);
  for (const tool of TOOLS) {
    tool.root(site);
    tool.switch?.files(site);
  }
  // A relative XDG value is ignored, and must stay so.
  const absolute = (name: string, value: string): string =>
    name.startsWith('XDG_') ? value : folderFromEnv(host, name, '');
  return Object.fromEntries(
    [...read].flatMap((name) => (host.env[name] ? [[name, absolute(name, host.env[name])]] : [])),
  );
}

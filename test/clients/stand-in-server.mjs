// An MCP server with no tools, which notes the variable that it was started with.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

appendFileSync(process.argv[2], `${process.env.STAND_IN_TOKEN} ${process.env.LEVEL}\n`);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const greeting = { capabilities: { tools: {} }, serverInfo: { name: 'stand-in', version: '1' } };
  const result = method === 'initialize' ? { ...greeting, protocolVersion: params.protocolVersion } : { tools: [] };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}

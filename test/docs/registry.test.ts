import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import server from '../../server.json' with { type: 'json' };

test("server.json names this package and its version, as the MCP registry's checks require", () => {
  const { mcpName, name, version } = manifest;
  expect(server).toMatchObject({ name: mcpName, version, packages: [{ identifier: name, version }] });
});

/** Wraps a command so that its network is only a loopback. Other makers' programs call home as they start. */
export function offline(command) {
  const [user, group] = [process.getuid(), process.getgid()];
  // Bringing the loopback up takes root. Anyone else is root for that step only, as programs name their files by user id.
  const asRoot = user === 0 ? [] : ['--map-root-user'];
  const asSelf = user === 0 ? [] : ['unshare', `--map-user=${user}`, `--map-group=${group}`];
  return [
    'unshare',
    '--net',
    ...asRoot,
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'offline',
    ...asSelf,
    ...command,
  ];
}

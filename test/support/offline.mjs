/** Wraps a command so that its network is only a loopback. Other makers' programs call home as they start. */
export function offline(command) {
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  return ['unshare', '--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'offline', ...command];
}

// Runs briefly inside the sandbox. It opens the proxy's port in that network namespace and passes the listening socket
// to the host, which then accepts Chromium's connections directly, with no forwarding process in between.

const server = process.getBuiltinModule('node:net').createServer();
server.listen(Number(process.argv[1]), '127.0.0.1', () => process.send?.('listening', server, () => server.close()));
export {};

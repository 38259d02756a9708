// Chromium asks netlink for the machine's interfaces, and with only a loopback it tells pages that they are offline. If it
// cannot ask, it takes itself to be online. This filter is for that alone, and is no boundary.

const [LOAD_WORD, JUMP_IF_EQUAL, RETURN] = [0x20, 0x15, 0x06];
/** Offsets in the kernel's `seccomp_data`. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, FAIL_WITH] = [0x7fff_0000, 0x5_0000];
const [AF_NETLINK, EAFNOSUPPORT] = [16, 97];

const ARCHITECTURES: Partial<Record<NodeJS.Architecture, { id: number; socketCall: number }>> = {
  x64: { id: 0xc000_003e, socketCall: 41 },
  arm64: { id: 0xc000_00b7, socketCall: 198 },
};

function instruction(code: number, value: number, skipIfFalse = 0): Buffer {
  const bytes = Buffer.of(code, 0, 0, skipIfFalse, 0, 0, 0, 0);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** A seccomp program for bubblewrap, under which `socket(AF_NETLINK)` fails. On another architecture it allows all. */
export function netlinkFilter(): Buffer {
  const { id = 0, socketCall = 0 } = ARCHITECTURES[process.arch] ?? {};
  return Buffer.concat([
    instruction(LOAD_WORD, ARCHITECTURE),
    instruction(JUMP_IF_EQUAL, id, 5),
    instruction(LOAD_WORD, CALL),
    instruction(JUMP_IF_EQUAL, socketCall, 3),
    instruction(LOAD_WORD, FIRST_ARGUMENT),
    instruction(JUMP_IF_EQUAL, AF_NETLINK, 1),
    instruction(RETURN, FAIL_WITH + EAFNOSUPPORT),
    instruction(RETURN, ALLOW),
  ]);
}

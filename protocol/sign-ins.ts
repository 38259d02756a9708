/** What the person must read before `keepSignedIn` changes. */
export const keepSignedInWarning = (keep: boolean): string =>
  keep
    ? 'Whatever you sign in to in this workspace will stay signed in, for every agent that works there. A hostile page ' +
      'could talk an agent into reading or using those sign-ins (a prompt injection), so keep only accounts that you ' +
      'can afford to expose. The browser restarts now, and its tabs go; its present sign-ins are kept.'
    : 'The sign-ins that this workspace has kept will be deleted. The browser restarts now, and its tabs go.';

export const FORGET_WARNING = "This workspace's cookies and storage will be deleted, and its browser closes.";

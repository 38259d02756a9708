import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { EnteredSecrets } from '../../protocol/redaction/entered-secrets.ts';
import { Redactor } from '../../protocol/redaction/redactor.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { PermissionNeeded } from './context/permissions.ts';

/**
 * Runs `work` with a function that returns an up-to-date redactor. That knows the secrets of every browser that the
 * workspace has had since the work began, as a reply may quote a browser that has just gone. What `work` throws is
 * redacted here.
 */
export async function withRedactor<Result>(
  workspace: Pick<Workspace, 'browser' | 'watch'>,
  work: (redactor: () => Redactor) => Promise<Result>,
): Promise<Result> {
  const stores = new Set<EnteredSecrets>();
  const noteBrowser = () => {
    if (workspace.browser) stores.add(workspace.browser.secrets);
  };
  noteBrowser();
  const stopWatching = workspace.watch(noteBrowser);
  const redactor = () => {
    const [first, second] = stores;
    if (!second) return first?.redactor ?? Redactor.withoutSecrets;
    return new Redactor([...stores].flatMap(({ values }) => values));
  };
  try {
    return await work(redactor);
  } catch (error) {
    throw redacted(error, redactor());
  } finally {
    stopWatching();
  }
}

function redacted(error: unknown, redactor: Redactor): PortholeError {
  if (error instanceof PermissionNeeded) {
    // By value only: the person must see the whole of an address or a script that they are asked to permit.
    const { subject } = error.request;
    return new PermissionNeeded({ ...error.request, subject: subject && redactor.content(subject) });
  }
  const { code, message, cause } = toPortholeError(error);
  return new PortholeError(code, redactor.report(message), { cause });
}

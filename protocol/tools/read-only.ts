import { PortholeError } from '../errors.ts';
import { parseAnyCall, tools, type AnyCall } from './catalog.ts';

/** Whether a call, as an agent typed it, changes no page and no file, so that it is safe to repeat. */
export function isReadOnly(tool: string, args: unknown): boolean {
  try {
    const call = parseAnyCall(tool, args);
    const steps = call.tool === 'batch' ? call.args.steps.map((step) => parseAnyCall(step.tool, step.args)) : [call];
    return steps.every(onlyReads);
  } catch (error) {
    // The host may be of another version, and accept what this end does not.
    if (error instanceof PortholeError) return false;
    throw error;
  }
}

function onlyReads({ tool, args }: AnyCall): boolean {
  return tool === 'window' ? args.action === 'status' : tools[tool].capability === 'read' && !('path' in args);
}

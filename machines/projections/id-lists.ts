export const without = (ids: string[], id: string): string[] => ids.filter((other) => other !== id);
export const including = (ids: string[], id: string): string[] => (ids.includes(id) ? ids : [...ids, id]);

/** Fields that hold an enum or an id of Porthole's own, which code compares. */
const OWN_FIELDS = new Set(
  'kind verb status error ending sign tool by session task tab ref role type button axis press level source direction protocol warnings container through modifiers secret'.split(
    ' ',
  ),
);
const OWN_VALUE = /^[\w.+~>-]{1,40}$/;

type Mapper = (text: string, path: readonly string[]) => string;

/** Returns a deep copy of plain data, with `map` applied to each string but enums and ids. `path` has the field names. */
export function mapText<Data>(data: Data, map: Mapper): Data {
  // The copy has the same fields, and each has the same type.
  return copy(data, [], map) as Data;
}

function copy(value: unknown, path: string[], map: Mapper): unknown {
  if (typeof value === 'string')
    return OWN_FIELDS.has(path.at(-1) ?? '') && OWN_VALUE.test(value) ? value : map(value, path);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => copy(each, path, map));
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, copy(each, [...path, name], map)]));
}

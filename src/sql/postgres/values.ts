import pg from 'pg'
import { fromBytes, fromDecimal, fromFloat, fromInteger, type Json, jsonText, parseExactly } from '../rows.js'

type TypeParser = (text: string) => Json
type Nested = (string | null | Nested)[]

const TEXT_ARRAY: number = 1009
/** Deeper JSON stays text: `JSON.stringify` recurses, and overflows the stack some thousands of levels down. */
const MAX_JSON_DEPTH = 500

/** Parsers by type, with the numbers of the type and of its array. Any other type is shown as PostgreSQL writes it. */
const TYPES: [TypeParser, ...[type: number, array: number][]][] = [
  [(text) => text === 't', [16, 1000]],
  [fromInteger, [20, 1016], [21, 1005], [23, 1007], [26, 1028]],
  [(text) => fromFloat(Number(text)), [700, 1021], [701, 1022]],
  [fromDecimal, [1700, 1231]],
  [readJson, [114, 199], [3802, 3807]],
  [readTimestamp, [1114, 1115], [1184, 1185]],
  [String, [25, TEXT_ARRAY], [17, 1001], [19, 1003], [1042, 1014], [1043, 1015], [1082, 1182], [2950, 2951]],
]
const PARSERS = new Map(
  TYPES.flatMap(([read, ...numbers]) =>
    numbers.flatMap(([type, array]): [number, TypeParser][] => [
      [type, read],
      [array, (text) => readItems(pg.types.getTypeParser(TEXT_ARRAY)(text), read)],
    ]),
  ),
)

/** Reads a type from its text. The driver's own parsers round numbers and shift dates into the local zone. */
export function parserFor(type: number): TypeParser {
  return PARSERS.get(type) ?? String
}

/** A parameter as the protocol carries it. A list is an array, and an object is JSON. */
export function toParameter(value: unknown): Buffer | string | null {
  if (value == null) return null
  if (value instanceof Uint8Array) return Buffer.from(value)
  if (value instanceof Date) return value.toISOString()
  if (Array.isArray(value)) return `{${value.map(toArrayItem).join(',')}}`
  return typeof value === 'object' ? jsonText(value) : String(value)
}

function toArrayItem(value: unknown): string {
  const item = toParameter(value)
  if (item === null) return 'NULL'
  const text = typeof item === 'string' ? item : fromBytes(item)
  return Array.isArray(value) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`
}

function readItems(items: Nested, read: TypeParser): Json {
  return items.map((item) => (item === null ? null : Array.isArray(item) ? readItems(item, read) : read(item)))
}

function readJson(text: string): Json {
  const value = parseExactly(text)
  return isDeeper(value, MAX_JSON_DEPTH) ? text : value
}

function isDeeper(value: Json, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1))
}

/** ISO 8601, to the microsecond. `infinity` and dates BC stay as they are. */
function readTimestamp(text: string): string {
  if (text.endsWith('BC')) return text
  return text
    .replace(' ', 'T')
    .replace(/\+00$/, 'Z')
    .replace(/[+-]\d\d$/, '$&:00')
}

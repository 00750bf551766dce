import {
  applyEdits,
  createScanner,
  type Edit,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import { InputError } from '../../../events/errors.js'

// Edits that touch nothing but the member concerned. The library's own `modify` reformats neighbouring lines, and
// moves or drops the comments beside a member, so only its tree and its scanner are used.

const DEFAULT_INDENT = '  '

/** The tree of a JSON object that may have comments and trailing commas. */
export function parseSettings(text: string): Node {
  const errors: ParseError[] = []
  let tree: Node | undefined
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true })
  } catch {
    throw new InputError('it is nested too deeply')
  }
  const [first] = errors
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length
    throw new InputError(`it is not valid JSON (${printParseErrorCode(first.error)} on line ${line})`)
  }
  if (tree?.type !== 'object') throw new InputError('it is not a JSON object')
  return tree
}

/** A property's value. Of two with one name, hosts read the last. */
export function valueAt(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1]
}

/** Adds a last item to a list, or with a `key` a last property to an object, in the style of the file. */
export function appendMember(text: string, container: Node, value: unknown, key?: string): string {
  const close = endOf(container) - 1
  const last = container.children?.at(-1)
  const hasTrailingComma = last !== undefined && commaIn(text, endOf(last), close) !== undefined
  const comma: Edit[] = last && !hasTrailingComma ? [{ offset: endOf(last), length: 0, content: ',' }] : []
  const offset = text.slice(0, close).trimEnd().length
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `
  const ending = hasTrailingComma ? ',' : ''
  if (last && !text.slice(container.offset, close).includes('\n'))
    return applyEdits(text, [...comma, { offset, length: 0, content: ` ${name}${JSON.stringify(value)}${ending}` }])

  const eol = text.includes('\r\n') ? '\r\n' : '\n'
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? DEFAULT_INDENT
  const outer = indentAt(text, container.offset)
  const inner = last ? indentAt(text, last.offset) : outer + unit
  const member = `\n${name}${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + inner)
  const closing = last || text.slice(offset, close).includes('\n') ? '' : eol + outer
  return applyEdits(text, [...comma, { offset, length: 0, content: member + ending + closing }])
}

export function replaceValue(text: string, node: Node, value: unknown): string {
  return applyEdits(text, [{ offset: node.offset, length: node.length, content: JSON.stringify(value) }])
}

/** Removes an item, or the property that has this value, with its comma. Comments around it stay. */
export function removeMember(text: string, node: Node): string {
  const member = node.parent?.type === 'property' ? node.parent : node
  const container = member.parent as Node
  const siblings = container.children ?? []
  const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step])
  const close = endOf(container) - 1
  const comma =
    commaIn(text, endOf(member), next?.offset ?? close) ?? (previous && commaIn(text, endOf(previous), member.offset))
  // The line break before it may end a comment, and goes only if another follows.
  const endsLine = /^[ \t]*,?[ \t]*[\r\n]/.test(text.slice(endOf(member), close))
  const blankFrom = text.slice(0, member.offset).trimEnd().length
  const from = endsLine || !text.slice(blankFrom, member.offset).includes('\n') ? blankFrom : member.offset
  const isAlone = /^\s*$/.test(text.slice(container.offset + 1, member.offset) + text.slice(endOf(member), close))
  if (isAlone) return text.slice(0, container.offset + 1) + text.slice(close)
  const edits = [{ offset: from, length: endOf(member) - from, content: '' }]
  return applyEdits(text, comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: '' }])
}

/** Whether a list or an object holds nothing, not even a comment. */
export function isBlank(text: string, container: Node): boolean {
  return text.slice(container.offset + 1, endOf(container) - 1).trim() === ''
}

function commaIn(text: string, from: number, to: number): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(from)
  scanner.scan()
  const at = scanner.getTokenOffset()
  return at < to && text[at] === ',' ? at : undefined
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? ''
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

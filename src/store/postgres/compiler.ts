import {
  type BinaryOperationNode,
  ColumnNode,
  type ColumnUpdateNode,
  type DataTypeNode,
  type InsertQueryNode,
  type OperationNode,
  OperatorNode,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  ReferenceNode,
  ValueNode,
  type ValuesNode,
} from 'kysely'
import { PARAMETER } from '../query.js'
import { escaped } from './encoding.js'
import { KEY_MARK, SCHEMA } from './statement.js'

/** The types that behave as SQLite's do: 64 bits, and text in the order of its bytes whatever the locale. */
const TYPES: Record<string, string> = { text: 'text collate "C"', integer: 'bigint', real: 'double precision' }
/** Text that no B-tree holds. Any other column may be part of a key. */
const PAYLOADS = new Set(['body', 'terms', 'vector', 'words'])

/** Does for the SQL of a prepared query what `Compiler` does for one that is built. */
export function translateSql(sql: string): string {
  let count = 0
  return sql
    .replace(/(?<=\b(?:from|join|into) |^update )(?=\w)/g, `${SCHEMA}.`)
    .replace(PARAMETER, (_all, name: string) => `$${++count}${PAYLOADS.has(name) ? '' : KEY_MARK}`)
    .replace(/(?<=\bscope = )\$[^\s)]+/g, '(select $&::text)')
}

/** Makes a query mean what it means to SQLite, and marks the parameters that are keys. */
export class Compiler extends PostgresQueryCompiler {
  /** The column that the values now being compiled are compared with or written to. */
  private column: string | undefined
  private inserted: readonly ColumnNode[] = []

  protected override visitDataType(node: DataTypeNode): void {
    this.append(TYPES[node.dataType] ?? node.dataType)
  }

  protected override sanitizeStringLiteral(value: string): string {
    return super.sanitizeStringLiteral(escaped(value))
  }

  protected override getCurrentParameterPlaceholder(): string {
    const isKey = this.column !== undefined && !PAYLOADS.has(this.column)
    return super.getCurrentParameterPlaceholder() + (isKey ? KEY_MARK : '')
  }

  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const operator = OperatorNode.is(node.operator) ? node.operator.operator : undefined
    if (operator === '=' && columnOf(node.leftOperand) === 'scope' && ValueNode.is(node.rightOperand)) {
      // Shown a scope that is new since the last analysis, the planner expects no rows, and takes any index at all.
      this.visitNode(node.leftOperand)
      this.append(' = (select ')
      this.forColumn(node.leftOperand, () => this.visitNode(node.rightOperand))
      this.append('::text)')
    } else this.forColumn(node.leftOperand, () => super.visitBinaryOperation(node))
  }

  protected override visitColumnUpdate(node: ColumnUpdateNode): void {
    this.forColumn(node.column, () => super.visitColumnUpdate(node))
  }

  protected override visitInsertQuery(node: InsertQueryNode): void {
    this.inserted = node.columns ?? []
    super.visitInsertQuery(node)
  }

  protected override visitValues(node: ValuesNode): void {
    for (const [index, row] of node.values.entries()) {
      this.append(index === 0 ? 'values (' : ', (')
      for (const [at, value] of row.values.entries()) {
        if (at > 0) this.append(', ')
        this.forColumn(this.inserted[at], () =>
          PrimitiveValueListNode.is(row) ? this.appendValue(value) : this.visitNode(value as OperationNode),
        )
      }
      this.append(')')
    }
  }

  private forColumn(node: OperationNode | undefined, visit: () => void): void {
    const outer = this.column
    this.column = columnOf(node)
    visit()
    this.column = outer
  }
}

function columnOf(node: OperationNode | undefined): string | undefined {
  const named = node && ReferenceNode.is(node) ? node.column : node
  return named && ColumnNode.is(named) ? named.column.name : undefined
}

import type { Node } from 'libpg-query'
import { word } from './tree.js'

/** The name that PostgreSQL gives a column with no alias. */
export function columnName(node: Node | undefined): string {
  const fallback = node && 'TypeCast' in node ? word(node.TypeCast.typeName?.names?.at(-1)) : undefined
  return ownName(node) ?? fallback ?? (node && 'CaseExpr' in node ? 'case' : '?column?')
}

/** A name that carries through a cast, or through the ELSE of a CASE. */
function ownName(node: Node | undefined): string | undefined {
  if (!node) return undefined
  if ('ColumnRef' in node) return word(node.ColumnRef.fields?.at(-1))
  if ('FuncCall' in node) return word(node.FuncCall.funcname?.at(-1))
  if ('TypeCast' in node) return ownName(node.TypeCast.arg)
  if ('CaseExpr' in node) return ownName(node.CaseExpr.defresult)
  if ('CoalesceExpr' in node) return 'coalesce'
  if ('MinMaxExpr' in node) return node.MinMaxExpr.op === 'IS_GREATEST' ? 'greatest' : 'least'
  if ('SQLValueFunction' in node) return 'current_timestamp'
  return 'A_Expr' in node && node.A_Expr.kind === 'AEXPR_NULLIF' ? 'nullif' : undefined
}

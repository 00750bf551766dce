// A server does not have its clients' rules files, so the words of those rules are filled in here.

import type { FileRules } from '../../learners/enforcement/file/index.js'
import { callerViewAt } from '../../learners/enforcement/questions.js'
import type { HoldMethods, OverriddenRule } from '../holds/index.js'
import { inFile } from '../holds/rules.js'
import { pageSize, rowsWanted } from './paging.js'
import type { ScopedClient } from './scoped-client.js'
import type { TableMethods } from './table-methods.js'

/** This checkout's rules file, and the scope that it is for. */
type LocalFile = FileRules & { scope?: string }

const DEFAULT_HOLDS_PER_PAGE = 50

export function remoteHoldMethods(client: ScopedClient, table: TableMethods): Pick<HoldMethods, 'log' | 'report'> {
  return {
    async log({ limit = DEFAULT_HOLDS_PER_PAGE, ...query } = {}) {
      const most = rowsWanted(limit)
      const log = await table.log({ ...query, limit: pageSize(most) })
      while (log.next !== undefined && log.holds.length < most) {
        const { holds, next } = await table.log({ ...query, after: log.next, limit: pageSize(most - log.holds.length) })
        Object.assign(log, { holds: [...log.holds, ...holds], next })
      }
      if (most === 0) Object.assign(log, { holds: [], next: undefined })
      const file = await loadFile(client, table)
      for (const { scope, rules } of log.holds)
        for (const rule of scope === file.scope ? rules : []) Object.assign(rule, inFile(rule.id, file))
      return { ...log, oftenOverridden: stillInForce(log.oftenOverridden, file) }
    },
    async report({ limit, ...query } = {}) {
      const report = await table.report({ ...query, limit: limit === undefined ? limit : pageSize(rowsWanted(limit)) })
      return { ...report, oftenOverridden: stillInForce(report.oftenOverridden, await loadFile(client, table)) }
    },
  }
}

async function loadFile(client: ScopedClient, table: TableMethods): Promise<LocalFile> {
  const { probes, viewpoint } = client
  const file = await callerViewAt({ probes, cwd: viewpoint.cwd, namedScope: viewpoint.scope }, {}).fileRules()
  // The server knows whether this checkout's scope has been merged into another.
  return probes ? { ...file, scope: (await table.scopes.names())[0] } : file
}

function stillInForce(raised: OverriddenRule[], file: LocalFile): OverriddenRule[] {
  return raised.flatMap((rule) => {
    if (rule.scope !== file.scope) return rule
    const filed = inFile(rule.id, file)
    if (filed) return { ...rule, ...filed }
    return rule.origin === undefined || rule.origin === 'file' ? [] : rule
  })
}

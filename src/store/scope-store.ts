export { ScopeStore } from './transaction.js'

export { extract } from './extract/index.js'
export type * from './types.js'

export { extractInstructions } from './extract.js'

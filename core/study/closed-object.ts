/** The JSON Schema of a structured reply. A model writes its fields in this order. */
export function closedObject(properties: Record<string, unknown>): Record<string, unknown> {
  const required = Object.keys(properties);
  return { type: 'object', properties, required, additionalProperties: false };
}

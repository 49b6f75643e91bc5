/** Whether a request that got this status may work later. The web app asks too, so this imports nothing. */
export function isPassing(status: number): boolean {
  return status > 500;
}

import { InputError } from '../../../core/input/errors.js';

export const MEGABYTE = 2 ** 20;
export const MAX_BYTES = 32 * MEGABYTE;
const MAX_RECORDS = 100_000;
const MAX_COLUMNS = 1000;
/** More than fit MAX_BYTES, if each has a value. */
const MAX_CELLS = 2_500_000;

export function checkBytes(bytes: number, file: string): void {
  if (bytes > MAX_BYTES) refuse(file, `${MAX_BYTES / MEGABYTE} MB of data`);
}

export function checkRecords(records: number, file: string): void {
  if (records > MAX_RECORDS) refuse(file, `${MAX_RECORDS.toLocaleString('en-US')} records`);
}

export function checkColumns(columns: number, file: string): void {
  if (columns > MAX_COLUMNS) refuse(file, `${MAX_COLUMNS.toLocaleString('en-US')} columns`);
}

export function checkCells(cells: number, file: string): void {
  if (cells > MAX_CELLS)
    refuse(file, `${MAX_CELLS.toLocaleString('en-US')} cells, empty ones included,`);
}

function refuse(file: string, limit: string): never {
  throw new InputError({
    file,
    message: `more than the ${limit} that a sweep may take; use a sample, or split it over sweeps`,
  });
}

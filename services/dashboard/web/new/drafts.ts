import type { Draft, SentFile } from '../../draft-routes.js';
import { ApiError, request } from '../data/request.js';

const MOST_MEGABYTES = 32;

/** The source of a draft that is the user's own file. No starter has this name. */
export const OWN_FILE = 'file';

/** By source, the drafts of this tab, so that leaving the page loses no edit. */
export const drafts = new Map<string, Draft>();

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split('base64,')[1] ?? '');
    reader.onerror = () => reject(new ApiError(400, `${file.name} cannot be read`));
    reader.readAsDataURL(file);
  });
}

/** These files and the chosen ones, which replace any of the same name. */
export async function withChosen(files: SentFile[], chosen: File[]): Promise<SentFile[]> {
  const kept = files.filter(({ name }) => !chosen.some((file) => file.name === name));
  const sizes = [
    ...kept.map(({ base64 }) => 0.75 * base64.length),
    ...chosen.map(({ size }) => size),
  ];
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_MEGABYTES * 2 ** 20) {
    throw new ApiError(
      413,
      `the files may take ${MOST_MEGABYTES} MB together; use a sample of the data`,
    );
  }

  const added = chosen.map(async (file) => ({ name: file.name, base64: await base64Of(file) }));
  return [...kept, ...(await Promise.all(added))];
}

export async function draftOf(sweepFile: File): Promise<Draft> {
  const [body = {}] = await withChosen([], [sweepFile]);
  const { text } = await request<{ text: string }>('dashboard/texts', { body });
  return { name: sweepFile.name, text, files: [] };
}

import { createContext } from 'preact';

/** False under the read token, which is offered nothing that starts or changes a sweep. */
export const MayControl = createContext(false);

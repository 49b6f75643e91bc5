/** The names of the columns that hold p-values: `p_blocked`, `spearman_p`, `q`. */
export const P_VALUE = /(^|_)[pq](_|$)/;

import { InputError } from '../../core/input/errors.js';
import { quoted, type Sql } from './database.js';

/** `create schema if not exists` needs the right to make schemas even where this one is there. */
export async function ensureSchema(sql: Sql, name: string): Promise<void> {
  const [found] = await sql.query<{ exists: boolean; allowed: boolean; role: string }>(
    `select oid is not null as exists, current_user::text as role,
       coalesce(has_schema_privilege(oid, 'create'),
         has_database_privilege(current_database(), 'create')) as allowed
     from (select to_regnamespace($1)::oid) as named (oid)`,
    [quoted(name)],
  );

  if (found && !found.allowed) {
    const role = quoted(found.role);
    const cure = found.exists
      ? `grant usage, create on schema ${quoted(name)} to ${role}`
      : `create schema ${quoted(name)} authorization ${role}`;
    throw new InputError(
      `the Postgres role ${role} may not make tables in the schema ${name}; have the database's owner run: ${cure}`,
    );
  }
  if (!found?.exists) await sql.script(`create schema ${quoted(name)}`);
}

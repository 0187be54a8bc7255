-- The work.
CREATE SEQUENCE arrivals;
CREATE TABLE items AS SELECT id, repeat(md5(id::text), 4) AS note FROM generate_series(1, 400000) id;
CREATE INDEX ON items (id);
VACUUM ANALYZE items;

CREATE FUNCTION scan(wanted bigint) RETURNS text LANGUAGE sql AS
  'SELECT max(md5(md5(md5(note)))) FROM items WHERE id <= wanted';

-- Requests are sized in milliseconds, so that the settings reach overload on any machine.
CREATE FUNCTION rows_per_ms() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  began timestamptz;
  fastest interval = '1 hour';
BEGIN
  FOR try IN 1..10 LOOP
    began = clock_timestamp();
    PERFORM scan(40000);
    fastest = least(fastest, clock_timestamp() - began);
  END LOOP;
  RETURN 40000 / (1000 * extract(epoch FROM fastest));
END $$;

-- A setting, and then a line of pgbench's log. The response counts from the planned start.
CREATE TABLE timings (
  rate numeric, at_once int,
  client int, turn int, response_us bigint, script int, end_s bigint, end_us bigint, lag_us bigint
);
CREATE VIEW requests AS
  SELECT *, ended - response_us * interval '1 us' AS arrived
  FROM timings, LATERAL (SELECT to_timestamp(end_s)::timestamp + end_us * interval '1 us') AS t(ended);

CREATE TABLE statements (position serial, client int, workload text, cpu_s numeric);
CREATE VIEW dbql AS
  SELECT position AS "QueryID", workload AS "WDName", arrived AS "StartTime",
         arrived + lag_us * interval '1 us' AS "FirstStepTime", ended AS "FirstRespTime",
         1 AS "NumOfActiveAMPs", cpu_s AS "AMPCPUTime"
  FROM (SELECT *, rank() OVER (PARTITION BY client ORDER BY turn) AS nth FROM requests WHERE rate = 1) AS timed
  JOIN (SELECT *, rank() OVER (PARTITION BY client ORDER BY position) AS nth FROM statements) AS logged
    USING (client, nth)
  ORDER BY arrived;

-- Every run has the same requests, so this shows how the speed of the machine drifts.
CREATE TABLE cpu_used (rate numeric, at_once int, cpu_s numeric);

CREATE TABLE predictions (position serial, rate numeric, at_once int, summary jsonb);

-- A setting overloads if the last response comes more than a tenth of the run after the last arrival.
CREATE VIEW measured AS
  SELECT rate, at_once, avg(response_us) / 1000 AS mean_ms,
         percentile_disc(0.95) WITHIN GROUP (ORDER BY response_us) / 1000.0 AS p95_ms,
         max(ended) - min(arrived) > 1.1 * (max(arrived) - min(arrived)) AS overloads
  FROM requests GROUP BY rate, at_once;

CREATE VIEW predicted AS
  SELECT position, rate, at_once,
         1000 * (summary #> '{result,response_s,mean}')::numeric AS mean_ms,
         1000 * (summary #> '{result,response_s,p95}')::numeric AS p95_ms,
         (summary #> '{result,makespan_s}')::numeric > 1.1 * (summary #> '{input,span_s}')::numeric / rate AS overloads
  FROM predictions;

CREATE VIEW compared AS
  SELECT position, rate, at_once, p, m, 100 * (p.mean_ms / m.mean_ms - 1) AS error_percent,
         100 * (cpu_s / (SELECT cpu_s FROM cpu_used WHERE rate = 1) - 1) AS drift_percent
  FROM predicted p JOIN measured m USING (rate, at_once) JOIN cpu_used USING (rate, at_once);

SELECT format('PostgreSQL %s. The log has %s requests, which kept the core %s%% busy and took %s ms on average.',
              split_part(current_setting('server_version'), ' ', 1), count(*),
              round(100 * sum("AMPCPUTime") / extract(epoch FROM max("FirstRespTime") - min("StartTime"))),
              round(1000 * extract(epoch FROM avg("FirstRespTime" - "StartTime"))))
FROM dbql;

\echo
\echo '| Arrival rate | At once | Mean, predicted | measured | Error | p95, predicted | measured | Overload, predicted | measured | CPU time beside the log |'
\echo '|---|---|---|---|---|---|---|---|---|---|'
SELECT format('| %sx | %s | %s ms | %s ms | %s%% | %s ms | %s ms | %s | %s | %s%% |', rate, at_once,
              round((p).mean_ms), round((m).mean_ms), to_char(error_percent, 'FMS99990'),
              round((p).p95_ms), round((m).p95_ms),
              CASE WHEN (p).overloads THEN 'yes' ELSE 'no' END, CASE WHEN (m).overloads THEN 'yes' ELSE 'no' END,
              to_char(drift_percent, 'FMS99990'))
FROM compared ORDER BY position;

\echo
SELECT format('The median error in mean response time is %s%%, and the largest %s%%. Overload was told rightly in %s of %s.',
              round(percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(error_percent))::numeric, 1),
              round(max(abs(error_percent)), 1), count(*) FILTER (WHERE (p).overloads = (m).overloads), count(*))
FROM compared;

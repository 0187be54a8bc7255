#pragma once
#include <string>

namespace ampflow::test {

// A DBQL export from 8 AMPs. The responses take 10, 0.25, 90.5 and 0.05 s; the CPU adds up to 420.1 s; the
// third request is delayed for 30 s and crosses midnight; the fourth fails in the parser.
inline std::string invented_log() {
  return "QueryID,SessionID,UserName,WDName,StartTime,FirstStepTime,FirstRespTime,DelayTime,NumOfActiveAMPs,"
         "AMPCPUTime,MaxAMPCPUTime,MaxCPUAmpNumber,QueryText\n"
         "900000000000000001,11,ANNA,Reports,2025-06-20 23:58:00.00,2025-06-20 23:58:00.50,"
         "2025-06-20 23:58:10.00,,8,20.0,4.0,5,SELECT secret_salary FROM payroll\n"
         "900000000000000002,12,WEB,Lookups,2025-06-20 23:58:05.00,2025-06-20 23:58:05.01,"
         "2025-06-20 23:58:05.25,,1,0.1,0.1,3,SELECT secret_pin FROM cards\n"
         "900000000000000003,11,ANNA,Reports,2025-06-20 23:59:00.00,2025-06-20 23:59:30.50,"
         "2025-06-21 00:00:30.50,30.0,8,400.0,55.0,0,DELETE FROM secret_plans\n"
         "900000000000000004,12,WEB,Lookups,2025-06-21 00:01:00.00,2025-06-21 00:01:00.05,"
         "2025-06-21 00:01:00.05,,0,0.0,0.0,,SELCT secret_typo\n";
}

}  // namespace ampflow::test

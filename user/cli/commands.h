/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each gets the arguments from its own name on, and returns an exit status. */
#ifndef LATMON_CLI_COMMANDS_H
#define LATMON_CLI_COMMANDS_H

#define DEFAULT_ROW_LIMIT 20

int hist_main(int argc, char **argv);
int events_main(int argc, char **argv);
int cycles_main(int argc, char **argv);
int noise_main(int argc, char **argv);
int syscalls_main(int argc, char **argv);
int record_main(int argc, char **argv);
int report_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int serve_main(int argc, char **argv);
int ctl_main(int argc, char **argv);
int status_main(int argc, char **argv);
int defaults_main(int argc, char **argv);
int alerts_main(int argc, char **argv);
int doctor_main(int argc, char **argv);

#endif

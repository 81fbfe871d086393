# SPDX-License-Identifier: GPL-2.0
# Programs to profile, and a capture of made-up samples.

PLUGINS := $(addprefix $(BUILD)/tests/plugin-,one.so two.so)
TEST_PROGRAMS += $(addprefix $(BUILD)/tests/,latmon-subject frameless made-up-profile) $(PLUGINS)
SUBJECT_CFLAGS = $(ALL_CFLAGS) -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls

$(BUILD)/tests/frameless: SUBJECT_CFLAGS += -fomit-frame-pointer
$(BUILD)/tests/latmon-subject $(BUILD)/tests/frameless: tests/profile/subject.c tests/profile/burn.h
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_CFLAGS) -fPIE -pie -pthread -Wl,--build-id,-z,now -o $@ $< -ldl

$(BUILD)/tests/plugin-%.so: tests/profile/plugin.c tests/profile/burn.h
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_CFLAGS) -fPIC -shared -Wl,--build-id=none -DNAME='"_ZN6plugin3$*Ev"' -o $@ $<

$(BUILD)/tests/made-up-profile: $(BUILD)/obj/tests/profile/made_up.o \
		$(BUILD)/obj/tests/unit/made_up_samples.o $(BUILD)/obj/shared.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="textattack-probe" time="1.6" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="score" name="probe-char">
      <skipped message="No gate is set. Accuracy: 33.3% (6–79)" />
    </testcase>
  </testsuite>
</testsuites>

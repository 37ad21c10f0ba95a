<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="textattack-probe" time="0.5" tests="2" failures="1" errors="0" skipped="1">
    <testcase classname="threshold" name="typos:1">
      <failure message="typos:1 is 50.0%, and --fail-under is 90.0%.">typos:1 is 50.0%, and --fail-under is 90.0%.</failure>
    </testcase>
    <testcase classname="score" name="noise">
      <skipped message="No gate is set. Accuracy: 68.8% (26–93)" />
    </testcase>
  </testsuite>
</testsuites>

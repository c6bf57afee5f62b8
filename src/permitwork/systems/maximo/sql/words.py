"""The words by which a statement is judged. The guard reads them here, and the shipped scripts get a copy."""

import re


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# SQL Server needs no semicolon between statements, so any of these could start a second one.
STATEMENT_WORDS = _words(
    "alter backup begin bulk checkpoint commit create dbcc deallocate declare delete deny drop exec execute goto grant",
    "if insert into kill merge print raiserror readtext reconfigure restore return revert revoke rollback save set",
    "setuser shutdown table trigger truncate update updatetext use waitfor while writetext",
)
LOCK_WORDS = _words(
    "holdlock paglock readcommittedlock repeatableread rowlock serializable tablock tablockx updlock xlock"
)
SEQUENCE_WORDS = _words("currval nextval prevval")

# None of these writes, waits, runs SQL held in text, or reaches outside the database.
FUNCTIONS = _words(
    # Aggregates and windows
    "avg corr correlation count count_big covariance cume_dist dense_rank first_value grouping grouping_id lag",
    "last_value lead listagg max median min nth_value ntile percent_rank percentile_cont percentile_disc rank",
    "ratio_to_report row_number rownumber stddev stddev_pop stddev_samp stdev stdevp string_agg sum var var_pop",
    "var_samp variance varp",
    # Choices and conversions
    "cast choose coalesce convert decode greatest ifnull iif isdate isnull isnumeric least nullif nvl nvl2 to_char",
    "to_clob to_date to_nchar to_number to_timestamp try_cast try_convert value varchar_format timestamp_format",
    "bigint char character dec decfloat decimal digits double float int integer nchar number numeric nvarchar",
    "nvarchar2 real smallint varchar varchar2 vargraphic datetime2 clob graphic",
    # Numbers
    "abs acos asin atan atan2 bitand ceil ceiling cos degrees exp floor ln log log10 mod pi power radians rand round",
    "sign sin sqrt tan trunc truncate width_bucket",
    # Text
    "ascii char_length character_length charindex chr concat concat_ws datalength difference format hex initcap",
    "instr lcase left len length lengthb locate locate_in_string lower lpad ltrim patindex position posstr",
    "regexp_count regexp_instr regexp_like regexp_replace regexp_substr repeat replace replicate reverse right rpad",
    "rtrim soundex space str strip stuff substr substring translate trim ucase unicode upper json_value json_query",
    # Dates
    "add_days add_hours add_months add_years date date_part date_trunc dateadd datediff datediff_big datefromparts",
    "datename datepart datetrunc day dayname dayofmonth dayofweek dayofweek_iso dayofyear days days_between eomonth",
    "extract first_day getdate getutcdate hour hours_between julian_day last_day microsecond midnight_seconds minute",
    "minutes_between month monthname months_between next_day numtodsinterval numtoyminterval quarter second",
    "seconds_between sysdatetime sysutcdatetime this_month this_week this_year time timestamp timestamp_iso",
    "timestampdiff trunc_timestamp week week_iso weeks_between year years_between",
    # The database, and trees
    "db_name schema_name sys_connect_by_path",
)
# The language's own words that a parenthesis may follow.
SYNTAX_WORDS = _words(
    "all and any apply as between by case cube distinct else except exists filter first from group having in",
    "keep lateral like minus next not offset on option or over path prior rollup select sets some then top union",
    "intersect join using values when where with",
)

# A table is matched by any part of its name, which takes in audit tables and backup copies.
SECRET_TABLES = _words("apikeytoken maxoauthclient maxtoken maxusrdbauthinfo passwordhistory reportsecattkey")
TABLES_WITH_SECRETS = _words(
    "dmpkgdsttrgt inboundcommcfg mapmanager maxendpointdtl maxintmappingdetail mxodmapp maxpropinstance",
    "maxpropvalue maxqueue maxuser reportbros reportdsparam",
)
LOOKALIKES = _words("maxuserid maxuserstatus maxusertype")  # These hold none.
# A property's value may be a secret that nobody marked. The last few are column statistics, which hold sample values.
CREDENTIAL_NAME = (
    r".*(passw(or)?d(?!duration|warning)|secret(?!ar)|api_?key|encrypt(ed)?value|cryptokey|privatekey|pwhintanswer).*"
    r"|.*token|certificate|encodekey|propvalue|(high|low)(2key|_value)"
)

SCHEMAS = _words("dbo maximo")
SYSTEM_NAME = r"(sys|dba_|all_|user_|cdb_|dbms_|utl_|xp_|sp_|fn_|information_schema).*|.*[$].*"
# The parts of the databases' own catalogues that may be read. Those in the second list hold column statistics.
CATALOGUES = _words(
    "sysibm.sysdummy1 sysibm.dual sys.dual syscat.tables syscat.views syscat.indexes syscat.indexcoluse",
    "user_tables all_tables user_views all_views user_indexes all_indexes user_ind_columns all_ind_columns",
    "information_schema.tables information_schema.columns information_schema.views",
    "sysibm.systables sys.tables sys.columns sys.views sys.indexes sys.objects",
)
CATALOGUES_WITH_SECRETS = _words("syscat.columns sysibm.syscolumns user_tab_columns all_tab_columns")


def is_credential(name: str) -> bool:
    return re.fullmatch(CREDENTIAL_NAME, name) is not None


def as_jython() -> str:
    """Every constant of this module, as assignments."""
    constants = {name: value for name, value in globals().items() if name.isupper()}
    return "".join(
        f"{name} = {value!r}\n" if isinstance(value, str) else f"{name} = set({' '.join(sorted(value))!r}.split())\n"
        for name, value in constants.items()
    )
